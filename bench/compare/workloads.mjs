import { range } from '../support/figures.mjs';
import { fanOutWidth, fields, isLarge, reshape, transforms } from './work.mjs';

const count = (n) => n.toLocaleString('en-US');
const fastest = (times) => ({ peer: 'fastest', times });
const temporal = (times) => ({ peer: 'temporal', times });

/**
 * `job` is what a contender runs: `runs` runs of one `kind` and `size`, `atOnce` at a time. Each run must give `output`,
 * and the mocks must receive `counts` in all. A target wants Stepwell `times` as good as a peer; with no `times` the
 * ratio is only shown. `only` leaves the other contenders out.
 */
const fanOut = (size) => ({
  title: `Fan-out: ${count(size)} calls, ${fanOutWidth} at once`,
  job: { kind: 'fanOut', size },
  output: range(size).map((n) => n + 1),
  counts: { GET: size },
  targets: [fastest(2), temporal(10)],
});

const tidied = (field) => transforms.reduce((text, { apply }) => apply(text), `  The ${field} of Harbour Crates  `);

const document = (kind, title, target) => ({
  title,
  job: { kind },
  output: Object.fromEntries(fields.map((field) => [field, tidied(field)])),
  counts: { model: fields.length },
  targets: [target],
});

const steps = (size) => ({
  title: `${size} transform and branch steps, each recorded`,
  job: { kind: 'steps', size },
  output: range(size / 2).reduce((n) => reshape(n, isLarge(n)), 1),
  counts: {},
  targets: [fastest(2)],
});

const agent = (size) => ({
  title: `Agent: ${size} rounds, 20 KB results`,
  job: { kind: 'agent', size },
  output: `Read ${size} pages.`,
  counts: { GET: size, model: size + 1 },
  targets: [temporal(2), { peer: 'langgraph', times: 1 }],
  storedTargets: [temporal(20), { peer: 'langgraph', times: 20 }],
});

/** LangGraph's opt-in DeltaChannel stores each message once. */
const agentWithDeltas = (size) => ({
  ...agent(size),
  title: 'Agent, LangGraph with its DeltaChannel',
  job: { kind: 'agent', size, delta: true },
  only: ['stepwell', 'langgraph'],
  targets: [{ peer: 'langgraph' }],
  storedTargets: [{ peer: 'langgraph' }],
});

const chain = (method, size) => ({
  title: `Chain: ${count(size)} ${method} calls`,
  job: { kind: 'chain', size, method },
  output: size,
  counts: { [method]: size },
  targets: [temporal(method === 'GET' ? 2 : 1), fastest()],
});

const throughput = (runs) => ({
  ...chain('GET', 10),
  title: `Throughput: ${runs} runs of 10 calls, 32 at once`,
  job: { kind: 'chain', size: 10, method: 'GET', runs, atOnce: 32 },
  counts: { GET: runs * 10 },
});

/** By name. `quick` shrinks them, for checking results and for warming up. */
export function workloadsOf(quick) {
  const size = (full, small) => (quick ? small : full);
  const chains = ['GET', 'POST'].flatMap((method) => [
    [`${method.toLowerCase()}-10`, chain(method, size(10, 3))],
    [`${method.toLowerCase()}-100`, chain(method, size(100, 10))],
    [`${method.toLowerCase()}-1000`, { ...chain(method, size(1000, 40)), drift: 1.2 }],
  ]);
  return {
    'fan-out-1000': fanOut(size(1000, 70)),
    'fan-out-10000': fanOut(size(10_000, 140)),
    'document-plain': document('document', 'Document pipeline, as a plain list', fastest(2)),
    'document-by-hand': document('documentByHand', 'Document pipeline, peers parallelised by hand', fastest()),
    steps: steps(size(200, 24)),
    agent: agent(size(45, 5)),
    'agent-delta': agentWithDeltas(size(45, 5)),
    ...Object.fromEntries(chains),
    throughput: throughput(size(96, 6)),
  };
}
