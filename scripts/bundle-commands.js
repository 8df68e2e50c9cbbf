// A command lives for a second or two, and finding its several hundred modules would take Node half of that.
// This replaces the two compiled programs with bundles. The rest of dist/ stays as it is, for the library.
import { chmodSync } from 'node:fs';
import { relative, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'rolldown';

const dist = fileURLToPath(new URL('../dist/', import.meta.url));
const programs = ['cli/main', 'worker/host/main'];

/** Packages of many small files, with no native code or assets. Every other package is imported as usual. */
const inlined = /^(ajv|ajv-formats|commander|kysely|liquidjs|re2js|yaml)(\/|$)/;

const nameIn = (id) => relative(dist, id).replaceAll(sep, '/');

await build({
  input: Object.fromEntries(programs.map((name) => [name, `${dist}${name}.js`])),
  platform: 'node',
  plugins: [
    {
      name: 'stepwell',
      resolveId(id, importer) {
        const external = importer?.startsWith(dist) && !id.startsWith('.') && !inlined.test(id);
        return external ? { id, external } : null;
      },
      // A module still finds files from where it was compiled to.
      transform(code, id) {
        if (!id.startsWith(dist)) return null;
        return code.replaceAll('import.meta.url', `import.meta.resolve('#dist/${nameIn(id)}')`);
      },
    },
  ],
  output: { dir: dist, entryFileNames: '[name].js', chunkFileNames: 'chunks/[name].js', comments: false },
});
// npm does this only when it first links the command, so a link would break on a clean build or an upgrade.
chmodSync(`${dist}cli/main.js`, 0o755);
