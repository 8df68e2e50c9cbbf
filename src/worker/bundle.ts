import { rename, writeFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';

/** Run at build time: bundling takes longer than all the rest of a worker's start. */
const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

const { code } = await bundleWorkflowCode({
  workflowsPath: here('../workflows/interpreter.js'),
  // The interpreter keeps nothing of a run in module scope, so all runs share one copy, and its caches of schemas and templates.
  preloadModules: [here('../workflows/interpreter.js')],
  logger: new DefaultLogger('WARN'),
});
const target = here('../workflow-bundle.js');
await writeFile(`${target}.${process.pid}`, code);
await rename(`${target}.${process.pid}`, target);
