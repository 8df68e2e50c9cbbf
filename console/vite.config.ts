import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { defineConfig, type Plugin } from 'vite';
import { stepSchemas } from '../src/language/conversation/step-schemas.ts';

const kindsWithAttempts = Object.entries(stepSchemas).flatMap(([kind, { fields }]) => (fields.Attempts ? [kind] : []));

/** PDF.js fetches the decoders of scanned pages by name. The console's policy allows no WebAssembly. */
const pdfDecoders: Plugin = {
  name: 'pdf-decoders',
  apply: 'build',
  generateBundle(): void {
    const folder = join(dirname(createRequire(import.meta.url).resolve('pdfjs-dist/package.json')), 'wasm');
    for (const name of readdirSync(folder).filter((file) => !file.endsWith('.wasm'))) {
      this.emitFile({ type: 'asset', fileName: `pdf/${name}`, source: readFileSync(join(folder, name)) });
    }
  },
};

export default defineConfig({
  plugins: [pdfDecoders],
  define: { KINDS_WITH_ATTEMPTS: JSON.stringify(kindsWithAttempts) },
  server: { proxy: { '/v1': { target: 'http://127.0.0.1:4700', changeOrigin: false } } },
  build: {
    outDir: '../dist/console',
    emptyOutDir: true,
    cssTarget: ['chrome123', 'firefox120', 'safari17.5'],
    reportCompressedSize: false,
    chunkSizeWarningLimit: 700,
    rolldownOptions: { checks: { pluginTimings: false } },
    license: { fileName: 'licenses.md' },
  },
});
