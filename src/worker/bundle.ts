import { rename, writeFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';

/** Run at build time: bundling takes longer than all the rest of a worker's start. */
const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

const payloadConverterPath = here('../workflows/payload-converter.js');
const { code } = await bundleWorkflowCode({
  workflowsPath: here('../workflows/interpreter.js'),
  // The interpreter keeps nothing of a run in module scope, so all runs share one copy, and its caches of schemas and templates.
  preloadModules: [here('../workflows/interpreter.js'), payloadConverterPath],
  payloadConverterPath,
  logger: new DefaultLogger('WARN'),
});
const target = here('../workflow-bundle.js');
// Parsing the source map would slow every worker's start, and failures never show the interpreter's stack.
const emptyMap = Buffer.from('{"version":3,"file":"workflow-bundle.js","sources":[],"names":[],"mappings":""}');
// Node intercepts every read of a global in the sandbox. These never change, so the script binds them once.
const globals =
  'Array, Boolean, Error, JSON, Map, Math, Number, Object, Promise, RegExp, Set, String, Symbol, Uint8Array, WeakMap';
const script = code
  .replace('\n', `\nconst { ${globals} } = globalThis;\n`)
  .replace(/(?<=;base64,)[\w+/=]+\s*$/, emptyMap.toString('base64'));
await writeFile(`${target}.${process.pid}`, script);
await rename(`${target}.${process.pid}`, target);
