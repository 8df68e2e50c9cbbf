// `npm run bench -- [SCRIPT] [OPTIONS]`. It runs before this folder's packages are installed, so it imports none.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const here = import.meta.dirname;
const notScripts = ['run', 'support', 'node_modules'];

/** `x.mjs` is the script `x`, and the folder `x` holds its parts. Any other folder is a group of scripts. */
function scriptsByName() {
  const namesIn = (folder) =>
    readdirSync(join(here, folder))
      .filter((file) => file.endsWith('.mjs'))
      .map((file) => file.slice(0, -'.mjs'.length));
  const scripts = new Map(namesIn('.').map((name) => [name, [name]]));
  for (const entry of readdirSync(here, { withFileTypes: true })) {
    if (!entry.isDirectory() || scripts.has(entry.name) || notScripts.includes(entry.name)) continue;
    const members = namesIn(entry.name).map((name) => `${entry.name}/${name}`);
    scripts.set(entry.name, members);
    for (const member of members) scripts.set(member, [member]);
  }
  scripts.delete('run');
  return scripts;
}

function install() {
  const read = (...path) => (existsSync(join(here, ...path)) ? JSON.parse(readFileSync(join(here, ...path))) : {});
  const wanted = Object.entries(read('package.json').dependencies);
  if (wanted.every(([name, version]) => read('node_modules', name, 'package.json').version === version)) return;
  console.error("Installing the benchmark's packages…");
  const { status } = spawnSync('npm ci --no-audit --no-fund', { cwd: here, shell: true, stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(1);
}

const words = process.argv.slice(2);
const name = words[0] && !words[0].startsWith('-') ? words.shift() : 'compare';
const scripts = scriptsByName();
const listing = `Scripts, for \`npm run bench -- SCRIPT\`: ${[...scripts.keys()].sort().join(', ')}.`;
if (!scripts.has(name)) {
  console.error(`There is no script ${JSON.stringify(name)}.\n${listing}`);
  process.exit(2);
}
if (words.includes('--help')) console.log(`${listing}\n`);
else install();
for (const script of scripts.get(name)) {
  const { status } = spawnSync(process.execPath, [join(here, `${script}.mjs`), ...words], { stdio: 'inherit' });
  if (status !== 0) process.exitCode = status ?? 1;
}
