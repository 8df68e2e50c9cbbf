// DBOS on Postgres: a step a call.
import { DBOS } from '@dbos-inc/dbos-sdk';
import pMap from 'p-map';
import pg from 'pg';
import { range } from '../../support/figures.mjs';
import { callsTo } from '../calls.mjs';
import { contend } from '../contender.mjs';
import { postgresBytes } from '../stored.mjs';
import { documentText, fanOutWidth, fields, isLarge, openingMessages, reshape, transforms } from '../work.mjs';

const step = (name, work) => DBOS.runStep(async () => work(), { name });

function workflowsOf(calls) {
  const extract = (field) => step('extract', () => calls.extract(field, documentText));
  return {
    // The steps start in the order of the items, so they replay. A queue of child workflows would be slower.
    fanOut: ({ size }) =>
      pMap(range(size), (n) => step('next', () => calls.next('GET', n)), { concurrency: fanOutWidth }),

    async document() {
      const values = {};
      for (const field of fields) {
        values[field] = await extract(field);
        for (const { apply } of transforms) values[field] = await step('transform', () => apply(values[field]));
      }
      return values;
    },

    // In waves, since steps must start in the same order every time.
    async documentByHand() {
      let texts = await Promise.all(fields.map(extract));
      for (const { apply } of transforms)
        texts = await Promise.all(texts.map((text) => step('transform', () => apply(text))));
      return Object.fromEntries(fields.map((field, i) => [field, texts[i]]));
    },

    async steps({ size }) {
      let n = 1;
      for (let done = 0; done < size; done += 2) {
        const large = await step('isLarge', () => isLarge(n));
        n = await step('reshape', () => reshape(n, large));
      }
      return n;
    },

    async agent({ size }) {
      const messages = openingMessages(size);
      for (;;) {
        const reply = await step('think', () => calls.think(messages));
        if (!reply.tool_calls.length) return reply.content;
        const results = await Promise.all(reply.tool_calls.map((call) => step('useTool', () => calls.useTool(call))));
        messages.push(reply, ...results);
      }
    },

    async chain({ size, method }) {
      let n = 0;
      for (let done = 0; done < size; done++) n = await step('next', () => calls.next(method, n));
      return n;
    },
  };
}

contend(async ({ database, poolSize, mock }) => {
  const workflows = new Map(
    Object.entries(workflowsOf(callsTo(mock))).map(([name, work]) => [name, DBOS.registerWorkflow(work, { name })]),
  );
  DBOS.setConfig({ name: 'bench', systemDatabaseUrl: database, systemDatabasePoolSize: poolSize, logLevel: 'error' });
  await DBOS.launch();
  const pool = new pg.Pool({ connectionString: database });
  return {
    prepare: (job) => (id) => DBOS.withNextWorkflowID(id, () => workflows.get(job.kind)(job)),
    stored: (id) => postgresBytes(pool, 'workflow_uuid', id),
  };
});
