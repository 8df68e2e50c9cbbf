import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { check } from '../../dist/index.js';
import { settled } from '../support/deployment.mjs';

async function count(items) {
  let total = 0;
  for await (const _ of items) total++;
  return total;
}

const parsed = async (text) => JSON.parse(await text);
const items = async (page) => (await page).items;
const completed = (run) => assert.equal(run.status, 'completed');
const some = (list) => assert(list.length > 0);
const noErrors = (diagnostics) => assert.deepEqual(diagnostics, []);
const allEvents = (total, { sizes }) => assert(total >= sizes.events, `There were ${total} events.`);
const ranLong = (run, { sizes }) => assert.equal(run.output, sizes.steps);

/**
 * What can be done to a site, through each interface that offers it. `grows` names the size that matters. `before` is
 * not timed, and its result is the argument; `check` throws if the result is wrong, and is not timed either.
 */
export function operationsOf(site) {
  const { client, cli, http, busy, long, path } = site;
  const { runs, workflows } = client;
  const json = (...words) => parsed(cli(...words, '--json'));
  const run = runs.get(busy);
  const changed = () => site.changedSource();
  const sources = ({ text }) => ({ sources: [{ file: 'changed.yaml', text }] });
  const created = async () => (await runs.start('long', { start: false })).id;
  const ask = () => run.send({ input: { ask: true } }).then(() => settled(run, 'waiting'));
  /** A waiting run is at rest already, so `result` does not wait for its cancel. */
  async function ended() {
    for (const signal = AbortSignal.timeout(30_000); ; await sleep(5, undefined, { signal })) {
      const now = await run.read();
      if (now.status !== 'waiting') return settled(run, 'cancelled');
    }
  }
  const uploaded = site.withFile.input.file.fileId;
  const listing = (filter, query, flags, check = some) => ({
    grows: 'runs',
    client: () => items(runs.list(filter)),
    cli: () => json('runs', ...flags),
    http: () => items(http(`GET /v1/runs?${query}`)),
    check,
  });
  const none = (list) => assert.equal(list.length, 0);

  return {
    'check a file': {
      grows: 'steps',
      client: () => check(site.source.text).diagnostics,
      cli: async () => (await json('validate', path)).diagnostics,
      http: async () => (await http('POST /v1/sources/check', sources(site.source))).diagnostics,
      check: noErrors,
    },
    'draw a file': { grows: 'steps', cli: () => cli('graph', path), check: (text) => assert.match(text, /step-0/) },
    push: {
      grows: 'steps',
      before: changed,
      client: async (source) => (await workflows.push(source))[0],
      cli: async ({ file }) => (await json('push', file))[0],
      http: ({ text }) => http('POST /v1/workflows', text, { 'content-type': 'application/yaml' }),
      check: ({ name }) => assert.equal(name, 'changed'),
    },
    stage: {
      grows: 'steps',
      before: changed,
      client: (source) => workflows.stage(source),
      http: (source) => http('POST /v1/sources/stage', sources(source)),
      check: ({ name }) => assert.equal(name, 'changed'),
    },
    'list workflows': {
      grows: 'workflows',
      client: () => workflows.list(),
      cli: () => json('workflows'),
      http: () => items(http('GET /v1/workflows')),
      check: some,
    },
    'get a workflow': {
      grows: 'steps',
      client: () => workflows.get('long'),
      http: () => http('GET /v1/workflows/long'),
      check: ({ source }) => assert.equal(source, site.source.text),
    },
    'run a pushed workflow': {
      grows: 'steps',
      client: () => settled(runs.start('long')),
      cli: () => json('run', 'long'),
      http: () => http('POST /v1/workflows/long/runs?wait=true', {}),
      check: ranLong,
    },
    'run a file, printing progress': {
      grows: 'steps',
      cli: () => cli('run', path),
      check: (text) => assert.equal(Number(text), site.sizes.steps),
    },
    'run a short workflow': {
      grows: 'runs',
      client: () => settled(runs.start('Chat', { input: {} })),
      cli: () => json('run', 'Chat', '--input', '{}'),
      http: () => http('POST /v1/workflows/Chat/runs?wait=true', { input: {} }),
      check: completed,
    },
    'update a created run': {
      grows: 'steps',
      before: created,
      client: (id) =>
        runs
          .get(id)
          .update({ input: { n: 1 } })
          .then(runs.get(id).read),
      http: (id) => http(`PATCH /v1/runs/${id}`, { input: { n: 1 } }),
      check: ({ input }) => assert.equal(input.n, 1),
    },
    'start a created run': {
      grows: 'steps',
      before: created,
      client: (id) =>
        runs
          .get(id)
          .start()
          .then(() => settled(runs.get(id))),
      http: (id) => http(`POST /v1/runs/${id}/start?wait=true`, {}),
      check: ranLong,
    },
    rerun: {
      grows: 'steps',
      client: () => settled(runs.get(long).rerun()),
      cli: () => json('rerun', long),
      http: () => http(`POST /v1/runs/${long}/rerun?wait=true`, {}),
      check: ranLong,
    },
    'list runs': listing({}, '', []),
    'list 1,000 runs': listing({ limit: 1000 }, 'limit=1000', ['--limit', '1000']),
    'list runs of a rare workflow': listing({ workflow: 'long' }, 'workflow=long', ['--workflow', 'long']),
    'list runs by a common workflow and a rare status': listing(
      { workflow: 'Chat', status: 'timeout' },
      'workflow=Chat&status=timeout',
      ['--workflow', 'Chat', '--status', 'timeout'],
      none,
    ),
    'list runs by a rare workflow and a common status': listing(
      { workflow: 'long', status: 'completed' },
      'workflow=long&status=completed',
      ['--workflow', 'long', '--status', 'completed'],
    ),
    'list waits': {
      grows: 'runs',
      client: () => items(client.waits.list()),
      http: () => items(http('GET /v1/waits')),
      check: none,
    },
    'read a run': {
      grows: 'events',
      client: () => run.read(),
      cli: () => json('show', busy),
      http: () => http(`GET /v1/runs/${busy}`),
      check: completed,
    },
    'show a run as text': {
      grows: 'events',
      cli: () => cli('show', busy),
      check: (text) => assert.match(text, /completed/),
    },
    'resume an ended run': {
      grows: 'events',
      client: () => run.result(),
      cli: () => json('resume', busy),
      check: completed,
    },
    'read every event': {
      grows: 'events',
      client: () => count(run.events()),
      cli: async () => (await json('events', busy)).length,
      async http() {
        let [total, next] = [0, '0'];
        while (next) {
          const page = await http(`GET /v1/runs/${busy}/events?cursor=${next}`);
          [total, next] = [total + page.items.length, page.next];
        }
        return total;
      },
      check: allEvents,
    },
    'stream every event': {
      grows: 'events',
      cli: async () => (await cli('events', busy, '--follow')).split('\n').length,
      http: async () =>
        String(await http(`GET /v1/runs/${busy}/events`, undefined, { accept: 'text/event-stream' })).match(/^data:/gm)
          .length,
      check: allEvents,
    },
    delete: {
      grows: 'events',
      before: () => site.copyOfBusy(),
      client: (id) => runs.get(id).delete(),
      cli: (id) => cli('delete', id),
      http: (id) => http(`DELETE /v1/runs/${id}`),
      check: (_, __, id) => assert.rejects(runs.get(id).read(), { code: 'not_found' }),
    },
    'send a turn': {
      grows: 'events',
      client: () => run.send({ input: {} }).then(() => settled(run)),
      cli: () => json('send', busy, '--input', '{}'),
      http: () => http(`POST /v1/runs/${busy}/turns?wait=true`, { input: {} }),
      check: ({ output }) => assert.equal(output, 0),
    },
    answer: {
      grows: 'events',
      before: ask,
      client: () => run.answer(true).then(() => settled(run)),
      cli: () => json('answer', busy, '--value', 'true'),
      http: () => http(`POST /v1/runs/${busy}/answer?wait=true`, { value: true }),
      check: completed,
    },
    decline: {
      grows: 'events',
      before: ask,
      client: () => run.decline().then(() => run.result()),
      http: () => http(`POST /v1/runs/${busy}/answer?wait=true`, { decline: true }),
      check: ({ status }) => assert.equal(status, 'failed'),
    },
    cancel: {
      grows: 'events',
      before: ask,
      client: () => run.cancel().then(ended),
      cli: () => cli('cancel', busy).then(ended),
      http: () => http(`POST /v1/runs/${busy}/cancel`, {}).then(ended),
      check: ({ status }) => assert.equal(status, 'cancelled'),
    },
    'upload a file': {
      grows: 'bytes',
      before: site.upload,
      client: (file) => client.files.upload(file),
      http({ filename, bytes }) {
        const form = new FormData();
        form.set('file', new Blob([bytes]), filename);
        return http('POST /v1/files', form);
      },
      check: ({ size }) => assert.equal(size, site.sizes.bytes),
    },
    'download a file': {
      grows: 'bytes',
      client: async () => (await runs.get(site.withFile.id).file(uploaded)).bytes,
      http: () => http(`GET /v1/runs/${site.withFile.id}/files/${encodeURIComponent(uploaded)}`),
      check: ({ length }) => assert.equal(length, site.sizes.bytes),
    },
    'look for a worker': {
      grows: 'runs',
      client: async () => (await client.attach()).hasWorker(),
      http: () => http('GET /v1/status'),
      check: (found) => assert(found),
    },
    init: { cli: () => cli('init', join(site.folder, randomUUID())), check: some },
    help: { cli: () => cli('--help'), check: some },
    health: { grows: 'runs', http: () => http('GET /healthz'), check: (body) => assert(body) },
    OpenAPI: { http: () => http('GET /openapi.json'), check: ({ paths }) => assert(paths) },
    'describe the deployment': { http: () => http('GET /v1/deployment'), check: (body) => assert(body) },
    'list MCP tools': {
      grows: 'workflows',
      http: () =>
        http(
          'POST /mcp',
          { jsonrpc: '2.0', id: 1, method: 'tools/list' },
          { accept: 'application/json, text/event-stream' },
        ),
      check: (body) => assert.match(Buffer.isBuffer(body) ? String(body) : JSON.stringify(body), /"tools"/),
    },
  };
}
