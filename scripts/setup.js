// Brings a checkout up to date, skipping what is fresh. It runs before any package is installed, so it imports none.
// Usage: node scripts/setup.js [install] [clean] [build] [temporal]
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const at = (...parts) => join(root, ...parts);

function npm(command) {
  // Its output goes to standard error, to keep standard output for results.
  const { status } = spawnSync(`npm ${command}`, { cwd: root, shell: true, stdio: ['ignore', 2, 2] });
  if (status !== 0) throw new Error(`"npm ${command}" failed.`);
}

function install() {
  const packagesIn = (path) => (existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')).packages : {});
  const installed = packagesIn(at('node_modules', '.package-lock.json'));
  const fresh = Object.entries(packagesIn(at('package-lock.json'))).every(
    ([path, { version, optional }]) => !path || optional || installed[path]?.version === version,
  );
  if (fresh) return;
  console.error('Installing packages. If SQLite has to be compiled, this takes a minute or two…');
  npm(`${existsSync(at('node_modules')) ? 'install' : 'ci'} --include=dev --no-audit --no-fund`);
}

/** A build leaves the output of sources that have since been deleted, which must not be packed. */
function clean() {
  rmSync(at('dist'), { recursive: true, force: true });
}

function build() {
  const stamp = at('dist', '.built');
  const within = (folder) => [
    folder,
    ...readdirSync(at(folder), { recursive: true }).map((path) => join(folder, path)),
  ];
  const sources = ['src', 'console', 'templates', 'scripts'].flatMap(within);
  const builtAt = statSync(stamp, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const changed = (path) => statSync(at(path), { throwIfNoEntry: false })?.mtimeMs >= builtAt;
  if (![...sources, 'tsconfig.json', 'package-lock.json'].some(changed)) return;
  console.error('Building…');
  const began = new Date();
  npm('run --silent build');
  // Dated from the start, so that a file edited during the build counts as changed.
  writeFileSync(stamp, '');
  utimesSync(stamp, began, began);
}

async function temporal() {
  const { findTemporal } = await import('../dist/worker/host/binary.js');
  await findTemporal({ env: process.env, onProgress: console.error });
}

try {
  for (const name of process.argv.slice(2)) await { install, clean, build, temporal }[name]();
} catch (error) {
  console.error(error.message);
  process.exit(1);
}
