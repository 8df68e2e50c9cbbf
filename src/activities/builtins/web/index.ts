import type { BuiltinLoaders } from '../../tool-context.ts';
import { checked } from '../checked.ts';

export const webLoaders: BuiltinLoaders = checked({
  fetchPage: async () => (await import('./page.ts')).fetchPage,
  'action.website-reader': async () => (await import('./page.ts')).readWebsite,
  'action.http': async () => (await import('./http.ts')).sendRequest,
});
