import type { BuiltinLoaders } from '../../tool-context.ts';
import { checked } from '../checked.ts';

const steps = (): Promise<typeof import('./steps.ts')> => import('./steps.ts');

export const transformsLoaders: BuiltinLoaders = {
  // A script's mistakes have a code of their own, which `runScript` gives.
  'transform.script': async () => (await steps()).script,
  ...checked({
    'transform.text-chunker': async () => (await steps()).textChunker,
    'transform.regex-extract': async () => (await steps()).regexExtract,
    'transform.template': async () => (await steps()).template,
    'transform.xlsx-to-json': async () => (await steps()).xlsxToJson,
    'transform.json-to-xlsx': async () => (await steps()).jsonToXlsx,
  }),
};
