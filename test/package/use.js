import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, cpSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { blocks } from '../docs/pages.js';

/** Without the developer's own deployment, or the settings that `npm run` passes down. */
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(TEMPORAL_|STEPWELL_(?!TEMPORAL_)|npm_config_local_prefix$)/.test(name),
  ),
);

/** Gives a program's output, and throws with it unless the program succeeds. */
export function execute(cwd, program, ...args) {
  return execFileSync(program, args, { cwd, env, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] });
}

/** Uses the copy that is installed in `app`: its commands, its types, its server and its client. */
export async function useInstalled(app) {
  const bin = (name) => join(app, 'node_modules/.bin', name);
  const project = join(app, 'project');
  const stepwell = (...args) => execute(project, bin('stepwell'), ...args);
  rmSync(project, { recursive: true, force: true });
  execute(app, bin('stepwell'), 'init', 'project');
  assert.match(stepwell('run', 'workflow.yaml'), /^Orders arrive/);

  cpSync('test/package/consumer', project, { recursive: true });
  appendFileSync(join(project, 'stepwell.yaml'), 'Tools: ./tools.ts\n');
  for (const { place, text } of blocks.filter(({ language }) => language === 'ts')) {
    writeFileSync(join(project, `${place.replace(/\W+/g, '-').slice(1)}.ts`), text);
  }
  const strict = { strict: true, skipLibCheck: true, module: 'nodenext', target: 'es2023', types: ['node'] };
  writeFileSync(join(project, 'tsconfig.json'), JSON.stringify({ compilerOptions: { ...strict, outDir: 'built' } }));
  execute(project, bin('tsc'));

  stepwell('push', 'double.yaml', 'area.yaml');
  const server = spawn(bin('stepwell'), ['serve', '--json', '--port', '0'], {
    cwd: project,
    env,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const ended = once(server, 'exit');
  try {
    const { value: line } = await createInterface({ input: server.stdout })[Symbol.asyncIterator]().next();
    assert(line, 'serve did not start.');
    const { url } = JSON.parse(line);
    const [, script] = /<script[^>]* src="([^"]+)"/.exec(await (await fetch(url)).text());
    assert.match((await fetch(new URL(script, url))).headers.get('content-type'), /javascript/);
    for (const args of [[], [url]]) {
      const outputs = JSON.parse(execute(project, process.execPath, 'built/client.js', ...args));
      assert.deepEqual(outputs, [{ area: 12 }, { n: 42 }]);
    }
  } finally {
    server.kill();
    await ended;
  }
  assert.equal(server.exitCode, 0);
  console.log('init, run, serve, the console, a script, a tool, both clients and the types work.');
}
