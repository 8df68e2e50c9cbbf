// Evaluates a model-free pipeline on 1,000 examples. Run `npm run build` first.
// The goal: under 60 s, with memory that does not grow with the examples.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { openDeployment, sourceOf } from './support/deployment.mjs';
import { figure, range, table, timed, watchMachine } from './support/figures.mjs';
import { readOptions } from './support/options.mjs';
import { withServices } from './support/services.mjs';

const { quick, rounds = 1 } = readOptions('node bench/evaluation.mjs [--quick] [--rounds N]', {});
const count = quick ? 100 : 1000;

const workflow = {
  name: 'price',
  inputs: [
    { name: 'quantity', type: 'number' },
    { name: 'sku', type: 'string' },
  ],
  steps: [
    { name: 'line', type: 'transform.set', with: { fields: { net: '{{ input.quantity | times: 4 }}' } } },
    { name: 'free', type: 'control.fail', condition: '{{ input.quantity < 0 }}', message: 'Below zero.' },
    { name: 'label', type: 'transform.set', with: { fields: { text: '{{ input.sku | upcase }}' } } },
  ],
  output: { net: '{{ steps.line.output.net }}', label: '{{ steps.label.output.text }}' },
};
const evaluators = { file: 'evaluators.yaml', text: 'evaluators: [{ name: fields, type: exact-diff }]' };

setFlagsFromString('--expose-gc');
const collect = runInNewContext('gc');

function memory() {
  collect();
  const { heapUsed, rss } = process.memoryUsage();
  return [heapUsed, rss].map((bytes) => figure(bytes / 2 ** 20));
}

await withServices(async (services) => {
  const machine = watchMachine();
  const folder = services.folder();
  const dataset = join(folder, 'dataset');
  for (const i of range(count)) {
    const example = join(dataset, 'examples', `e${i}`);
    mkdirSync(example, { recursive: true });
    writeFileSync(join(example, 'input.json'), JSON.stringify({ quantity: i, sku: `sku-${i}` }));
    writeFileSync(join(example, 'expected.json'), JSON.stringify({ net: i * 4, label: `SKU-${i}` }));
  }
  const [address, mock] = await Promise.all([services.temporal(), services.mock()]);
  const { client, stop } = await openDeployment({ folder, address, mock: mock.urls });
  services.atEnd(stop);
  const [pushed] = await client.workflows.push(sourceOf(workflow));

  for (const _ of range(rounds)) {
    const samples = [];
    const onProgress = ({ done }) => {
      if (done >= ((samples.length + 1) * count) / 5) samples.push([done, ...memory()]);
    };
    const { ms, value } = await timed(async () =>
      (await client.experiments.start(pushed, { dataset, evaluators })).result({ onProgress }),
    );
    if (!value.passed) throw new Error(`${value.failed} of ${value.total} examples failed.`);
    console.log(`${figure(count)} examples in ${figure(ms / 1000)} s. Memory of the client and worker together:\n`);
    console.log(`${table(['Examples done', 'Heap, MB', 'Resident, MB'], samples)}\n`);
  }
  console.log(machine());
});
