import {
  Counter,
  type CounterConfiguration,
  collectDefaultMetrics,
  Histogram,
  type HistogramConfiguration,
  Registry,
} from 'prom-client';
import type { Observer } from '../activities/services.ts';
import { own } from '../plan/json.ts';
import type { Settings } from '../plan/limits.ts';
import { costOf } from '../plan/limits.ts';

const buckets = [0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 1800];

/** Counts a worker's work for Prometheus. An event is counted by the one worker that stored it, so workers' figures add up. */
export function createMetrics({ prices }: Settings): Observer & { registry: Registry } {
  const registry = new Registry();
  collectDefaultMetrics({ register: registry });
  const about = (
    name: string,
    help: string,
    labelNames: string[],
  ): CounterConfiguration<string> & HistogramConfiguration<string> => ({
    name: `stepwell_${name}`,
    help,
    labelNames,
    registers: [registry],
  });
  const started = new Counter(about('turns_started_total', 'Turns that began.', ['workflow']));
  const turns = new Counter(about('turns_total', 'Turns that ended.', ['workflow', 'status']));
  const waits = new Counter(about('waits_total', 'Waits that were raised.', ['workflow', 'kind']));
  const exhaustions = new Counter(about('exhaustions_total', 'Limits that ran out.', ['workflow', 'counter']));
  const calls = new Counter(about('calls_total', 'Calls that this worker made.', ['kind', 'outcome']));
  const tokens = new Counter(about('tokens_total', 'Tokens that models read and wrote.', ['model', 'direction']));
  const cost = new Counter(about('cost_dollars_total', 'What priced models cost.', ['model']));
  const duration = new Histogram({ ...about('call_duration_seconds', 'How long calls took.', ['kind']), buckets });
  const delay = new Histogram({ ...about('queue_delay_seconds', 'How long calls waited for a worker.', []), buckets });

  return {
    registry,

    called({ request: { kind } }, outcome, queuedMs): void {
      calls.inc({ kind, outcome: outcome.failure ? 'failed' : 'completed' });
      duration.observe({ kind }, (outcome.endedAt - outcome.startedAt) / 1000);
      delay.observe(Math.max(0, queuedMs) / 1000);
      for (const { model, input, output } of outcome.model?.usage ?? []) {
        tokens.inc({ model, direction: 'input' }, input);
        tokens.inc({ model, direction: 'output' }, output);
        const price = own(prices, model);
        if (price) cost.inc({ model }, costOf(price, input, output));
      }
    },

    recorded({ workflow }, events): void {
      for (const { event } of events) {
        if (event.type === 'turn.started') started.inc({ workflow });
        else if (event.type === 'turn.ended') turns.inc({ workflow, status: event.status });
        else if (event.type === 'wait.raised') waits.inc({ workflow, kind: event.wait.kind });
        else if (event.type === 'limit.exhausted') exhaustions.inc({ workflow, counter: event.counter });
      }
    },
  };
}
