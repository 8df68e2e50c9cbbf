// Installs the package outside the checkout, from a tarball and then from a git URL, and uses it as a newcomer would.
// Usage: node test/package/check.js [folder]. A folder is kept, so that a second check compiles less.
import assert from 'node:assert/strict';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { execute, useInstalled } from './use.js';

const root = process.cwd();
const [kept] = process.argv.slice(2);
const app = kept ? resolve(kept) : mkdtempSync(join(tmpdir(), 'stepwell-package-'));
const installed = join(app, 'node_modules/stepwell');
const { devDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));

function pack() {
  const stale = 'dist/stale.js';
  mkdirSync('dist', { recursive: true });
  writeFileSync(stale, '');
  const [{ filename, files }] = JSON.parse(execute(root, 'npm', 'pack', '--json', '--pack-destination', app));
  assert(!files.some(({ path }) => path === stale), 'A file of an earlier build was packed.');
  return join(app, filename);
}

function checkFiles() {
  const files = readdirSync(join(installed, 'dist'), { recursive: true, withFileTypes: true });
  // npm builds a git dependency in a folder named git-clone….
  const buildPaths = [`${root}/`, '/git-clone'];
  const leaking = files
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .filter((file) => buildPaths.some((path) => readFileSync(file).includes(path)));
  assert.deepEqual(leaking, [], 'These files hold the path that they were built in.');
  assert(!existsSync(join(installed, 'src')), 'The source was packed.');
}

try {
  mkdirSync(app, { recursive: true });
  for (const source of [pack(), `git+${pathToFileURL(root)}`]) {
    console.log(`Installing ${source}`);
    rmSync(installed, { recursive: true, force: true });
    const manifest = {
      private: true,
      type: 'module',
      dependencies: { stepwell: source },
      devDependencies: { typescript: devDependencies.typescript, '@types/node': devDependencies['@types/node'] },
      allowScripts: { 'better-sqlite3': true },
    };
    writeFileSync(join(app, 'package.json'), JSON.stringify(manifest));
    execute(app, 'npm', 'install', '--no-audit', '--no-fund', '--prefer-offline');
    checkFiles();
    await useInstalled(app);
  }
} finally {
  if (!kept) rmSync(app, { recursive: true, force: true });
}
