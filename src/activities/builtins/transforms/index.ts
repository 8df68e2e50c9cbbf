import type { BuiltinLoaders } from '../../tool-context.ts';

const steps = (): Promise<typeof import('./steps.ts')> => import('./steps.ts');

export const transformsLoaders: BuiltinLoaders = {
  'transform.script': async () => (await steps()).script,
  'transform.text-chunker': async () => (await steps()).textChunker,
  'transform.regex-extract': async () => (await steps()).regexExtract,
  'transform.template': async () => (await steps()).template,
  'transform.xlsx-to-json': async () => (await steps()).xlsxToJson,
  'transform.json-to-xlsx': async () => (await steps()).jsonToXlsx,
};
