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
// Parsing the source map would slow every worker's start, and failures never show the interpreter's stack.
const emptyMap = Buffer.from('{"version":3,"file":"workflow-bundle.js","sources":[],"names":[],"mappings":""}');
await writeFile(`${target}.${process.pid}`, code.replace(/(?<=;base64,)[\w+/=]+\s*$/, emptyMap.toString('base64')));
await rename(`${target}.${process.pid}`, target);
