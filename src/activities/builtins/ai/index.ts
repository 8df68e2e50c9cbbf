import type { BuiltinLoaders } from '../../tool-context.ts';
import { checked } from '../checked.ts';

export const aiLoaders: BuiltinLoaders = checked({
  'ai.parse': async () => (await import('./parse/parse.ts')).parse,
  'ai.parse-v2': async () => (await import('./parse/parse.ts')).parseV2,
  'ai.extract': async () => (await import('./extract.ts')).extract,
  'ai.classify': async () => (await import('./classify.ts')).classify,
  'ai.classify-pages': async () => (await import('./classify-pages.ts')).classifyPages,
  'ai.split': async () => (await import('./split.ts')).split,
  'ai.segment': async () => (await import('./segment.ts')).segment,
  'ai.vision': async () => (await import('./vision.ts')).vision,
});
