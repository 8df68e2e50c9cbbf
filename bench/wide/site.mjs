import { execFile } from 'node:child_process';
import { randomBytes, randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { sql } from 'kysely';
import { openStore } from '../../dist/store/store.js';
import { accepts } from '../../dist/worker/host/probe.js';
import { spawnTethered } from '../../dist/worker/host/tethered.js';
import { settled, sourceOf } from '../support/deployment.mjs';
import { range } from '../support/figures.mjs';
import { testSupport } from '../support/test-support.mjs';
import { callee, longFile } from './samples.mjs';

const program = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));
const Schema = { type: 'object', properties: { file: { type: 'string', format: 'file' } } };

/** A turn records two events for each of its `items`, and waits if it is told to `ask`. */
const chat = {
  Workflow: 'Chat',
  Triggers: [
    { New: 'Start', Schema: { ...Schema, additionalProperties: true } },
    { Continue: 'More', Schema: { type: 'object' } },
  ],
  Steps: [
    { ForEach: 'All', Items: { Coalesce: [{ Field: 'Trigger.items' }, []] }, Steps: [{ Exit: 'Leave', Value: 1 }] },
    { Wait: 'Answer', When: { Exists: { Field: 'Trigger.ask' } }, Question: 'Go on?', From: 'Nothing to show.' },
  ],
  Output: { Value: { Length: { Field: 'All' } } },
};

/** Copies an ended run's rows in every table, as `<prefix>1` and so on. Temporal knows nothing of the copies. */
async function copyRun(store, id, prefix, count) {
  const tables = await store.db.introspection.getTables();
  await store.write(async (tx) => {
    for (const { name: table, columns } of tables) {
      const names = columns.map(({ name }) => name);
      const key = table === 'runs' ? 'id' : 'run_id';
      if (!names.includes(key)) continue;
      const changed = { [key]: sql`${sql.lit(prefix)} || copy_number`, created_at: sql`created_at - copy_number` };
      await sql`insert into ${sql.table(table)} (${sql.join(names.map((name) => sql.ref(name)))})
        with recursive copies (copy_number) as (
          select 1 union all select copy_number + 1 from copies where copy_number < ${sql.lit(count)})
        select ${sql.join(names.map((name) => changed[name] ?? sql.ref(name)))}
        from copies cross join ${sql.table(table)} where ${sql.ref(key)} = ${id}`.execute(tx);
    }
  });
}

/** Fills a deployment to `sizes`, and adds the command line and the HTTP API to its client. */
export async function openSite(services, { client, config, folder }, sizes, limitMs) {
  const store = await openStore(config);
  services.atEnd(store.close);
  const source = sourceOf(longFile(sizes.steps));
  const path = join(folder, source.file);
  writeFileSync(path, source.text);
  const others = range(sizes.workflows).map((i) => ({ ...callee, name: `other-${i}` }));
  await client.workflows.push(source, ...[chat, ...others].map(sourceOf));

  const run = async (workflow, options) => (await settled(client.runs.start(workflow, options))).id;
  await copyRun(store, await run('Chat', { input: {} }), 'copy-', sizes.runs);
  const upload = () => ({ filename: 'data.bin', bytes: randomBytes(sizes.bytes) });
  const withFile = await settled(client.runs.start('Chat', { files: { file: upload() } }));
  const busy = await run('Chat', { input: { items: range(sizes.events / 2) } });
  const long = await run('long');
  const options = { cwd: folder, env: { PATH: process.env.PATH } };
  let served;

  async function serve() {
    const port = await (await testSupport('postgres')).freePort();
    const words = ['serve', '--no-worker', '--port', String(port), '--config', config.file];
    const server = spawnTethered(process.execPath, [program, ...words], { STEPWELL_HOME: config.home });
    services.atEnd(server.kill);
    while (!(await accepts({ host: '127.0.0.1', port }))) {
      const ended = await Promise.race([server.exited, sleep(50)]);
      if (ended) throw new Error(`stepwell serve did not start: ${ended.output}`);
    }
    return `http://127.0.0.1:${port}`;
  }

  return {
    ...{ client, sizes, folder, source, path, upload, withFile, busy, long },

    /** The file with a change, so that no stored version serves for it. */
    changedSource() {
      const { text } = sourceOf({ ...longFile(sizes.steps, 'changed'), description: randomUUID() });
      const file = join(folder, 'changed.yaml');
      writeFileSync(file, text);
      return { file, text };
    },

    async copyOfBusy() {
      const prefix = `${randomUUID()}-`;
      await copyRun(store, busy, prefix, 1);
      return `${prefix}1`;
    },

    async cli(...words) {
      const limits = { timeout: limitMs, killSignal: 'SIGKILL', maxBuffer: 2 ** 30 };
      const { stdout } = await promisify(execFile)(process.execPath, [program, ...words], {
        ...options,
        ...limits,
      }).catch((error) => Promise.reject(new Error(error.stderr || error.stdout || error.message)));
      return stdout;
    },

    serve() {
      served ??= serve();
      return served;
    },

    /** `route` is a method and a path. Gives JSON parsed, and anything else as bytes. */
    async http(route, body, headers = {}) {
      const [method, target] = route.split(' ');
      const isJson = body?.constructor === Object;
      const response = await fetch(`${await served}${target}`, {
        method,
        headers: { ...(isJson && { 'content-type': 'application/json' }), ...headers },
        body: isJson ? JSON.stringify(body) : body,
        signal: AbortSignal.timeout(limitMs),
      });
      if (!response.ok) throw new Error(`${response.status} ${await response.text()}`);
      const isParsed = response.headers.get('content-type')?.includes('json');
      return isParsed ? response.json() : Buffer.from(await response.arrayBuffer());
    },
  };
}
