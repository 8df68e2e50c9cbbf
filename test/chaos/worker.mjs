import { createWorker } from 'stepwell';

// A worker as a process of its own, so that it can be killed and paused. It ends with the test that started it.
process.on('disconnect', () => process.exit());
const worker = await createWorker(JSON.parse(process.argv[2]));
process.send('ready');
await worker.done;
