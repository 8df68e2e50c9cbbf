// LangGraph with the Postgres checkpointer and `durability: 'sync'`: a node a call.
import { setMaxListeners } from 'node:events';
import { Annotation, DeltaChannel, END, Send, START, StateGraph } from '@langchain/langgraph';
import { PostgresSaver } from '@langchain/langgraph-checkpoint-postgres';
import pg from 'pg';
import { range } from '../../support/figures.mjs';
import { callsTo } from '../calls.mjs';
import { contend } from '../contender.mjs';
import { postgresBytes } from '../stored.mjs';
import { documentText, fanOutWidth, fields, isLarge, openingMessages, reshape, transforms } from '../work.mjs';

const appended = () => Annotation({ reducer: (list, added) => list.concat(added), default: () => [] });
const deltas = () => new DeltaChannel((list, writes) => list.concat(...writes), { initialValueFactory: () => [] });
const graphOf = (channels) => new StateGraph(Annotation.Root(channels));

/** Each gives the graph, its input, how to read its result, and any settings for `invoke`. */
function graphsOf(calls) {
  const fieldNodes = (field) => [
    [`extract-${field}`, async ({ text }) => ({ [field]: await calls.extract(field, text) })],
    ...transforms.map(({ apply }, i) => [`transform-${field}-${i}`, (state) => ({ [field]: apply(state[field]) })]),
  ];
  function documentOf(sequences) {
    const graph = graphOf(Object.fromEntries(['text', ...fields].map((name) => [name, Annotation()])));
    for (const nodes of sequences) graph.addSequence(nodes).addEdge(START, nodes[0][0]);
    return { graph, input: { text: documentText }, read: ({ text: _, ...values }) => values };
  }
  return {
    fanOut: ({ size }) => ({
      graph: graphOf({ items: Annotation(), results: appended() })
        .addNode('next', async ({ n }) => ({ results: [await calls.next('GET', n)] }))
        .addConditionalEdges(START, ({ items }) => items.map((n) => new Send('next', { n }))),
      input: { items: range(size) },
      read: ({ results }) => results,
      settings: { maxConcurrency: fanOutWidth },
    }),

    document: () => documentOf([fields.flatMap(fieldNodes)]),
    documentByHand: () => documentOf(fields.map(fieldNodes)),

    steps: ({ size }) => ({
      graph: graphOf({ n: Annotation(), large: Annotation(), done: Annotation() })
        .addNode('decide', ({ n }) => ({ large: isLarge(n) }))
        .addNode('reshape', ({ n, large, done }) => ({ n: reshape(n, large), done: done + 2 }))
        .addEdge(START, 'decide')
        .addEdge('decide', 'reshape')
        .addConditionalEdges('reshape', ({ done }) => (done < size ? 'decide' : END)),
      input: { n: 1, done: 0 },
      read: ({ n }) => n,
    }),

    agent: ({ size, delta }) => ({
      graph: graphOf({ messages: delta ? deltas() : appended() })
        .addNode('think', async ({ messages }) => ({ messages: [await calls.think(messages)] }))
        .addNode('tools', async ({ messages }) => ({
          messages: await Promise.all(messages.at(-1).tool_calls.map(calls.useTool)),
        }))
        .addEdge(START, 'think')
        .addConditionalEdges('think', ({ messages }) => (messages.at(-1).tool_calls.length ? 'tools' : END))
        .addEdge('tools', 'think'),
      input: { messages: openingMessages(size) },
      read: ({ messages }) => messages.at(-1).content,
    }),

    chain: ({ size, method }) => ({
      graph: graphOf({ n: Annotation() })
        .addNode('next', async ({ n }) => ({ n: await calls.next(method, n) }))
        .addEdge(START, 'next')
        .addConditionalEdges('next', ({ n }) => (n < size ? 'next' : END)),
      input: { n: 0 },
      read: ({ n }) => n,
    }),
  };
}

contend(async ({ database, poolSize, mock }) => {
  // A user's tracing settings would send every run to LangSmith, and slow it.
  for (const name of Object.keys(process.env)) if (/^LANG(SMITH|CHAIN)_/.test(name)) delete process.env[name];
  // Every node in flight listens to one signal.
  setMaxListeners(0);
  const pool = new pg.Pool({ connectionString: database, max: poolSize });
  const checkpointer = new PostgresSaver(pool);
  await checkpointer.setup();
  const graphs = graphsOf(callsTo(mock));
  return {
    prepare(job) {
      const { graph, input, read, settings } = graphs[job.kind](job);
      const app = graph.compile({ checkpointer });
      const options = { durability: 'sync', recursionLimit: 10_000, ...settings };
      return async (id) => read(await app.invoke(input, { ...options, configurable: { thread_id: id } }));
    },
    stored: (id) => postgresBytes(pool, 'thread_id', id),
  };
});
