import { expect, it } from 'vitest';
import { runScript } from '../../src/activities/builtins/transforms/script/run-script.ts';
import { inThread } from '../../src/activities/threads/pool.ts';

const script = (code, options) =>
  runScript(
    { source: `function f(): any { ${code} }`, name: 'f', args: [], timeoutMs: 30_000, memoryBytes: 1e6 },
    options,
  );
const signal = new AbortController().signal;

it('serves a run while another has more endless tasks than there are threads, and stops those on abort', async () => {
  const runaway = new AbortController();
  let ended = 0;
  const endless = Array.from({ length: 16 }, () => {
    const options = { signal: AbortSignal.any([runaway.signal]), runId: 'runaway' };
    return script('for (;;); return 1;', options).catch((reason) => {
      ended++;
      return reason;
    });
  });
  expect(await script('return 7;', { signal, runId: 'other' })).toBe(7);
  expect(ended).toBe(0);
  runaway.abort('cancelled');
  expect(new Set(await Promise.all(endless))).toEqual(new Set(['cancelled']));
  expect(await script('return 8;', { signal, runId: 'runaway' })).toBe(8);
});

it('rejects a task that cannot be started, and goes on', async () => {
  const module = 'activities/documents/office/grid.js';
  await expect(inThread(module, 'absent', [], { signal })).rejects.toThrow('exports no function named absent');
  await expect(inThread(module, 'columnName', [() => 1], { signal })).rejects.toThrow('could not be cloned');
  expect(await inThread(module, 'columnName', [27], { signal })).toBe('AB');
});
