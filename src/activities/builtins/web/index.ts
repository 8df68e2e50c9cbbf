import type { BuiltinLoaders } from '../../tool-context.ts';

export const webLoaders: BuiltinLoaders = {
  fetchPage: async () => (await import('./page.ts')).fetchPage,
  'action.website-reader': async () => (await import('./page.ts')).readWebsite,
  'action.http': async () => (await import('./http.ts')).sendRequest,
};
