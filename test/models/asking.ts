import { askModel } from '../../src/activities/models/ask.ts';

/** Asks with defaults, and adds what a live reader would have been left with. */
export async function ask(config, request, overrides = {}) {
  const live = { text: '', restarts: 0 };
  const answer = await askModel(
    { messages: [{ role: 'user', text: 'hello' }], tools: [], maxTokens: 32_000, ...request },
    {
      config,
      signal: new AbortController().signal,
      files: {
        read: async (fileId) => ({ fileId, filename: 'a.png', mimeType: 'image/png', bytes: Buffer.from('pixels') }),
      },
      onText: (text) => Object.assign(live, { text: live.text + text }),
      onRestart: () => Object.assign(live, { text: '', restarts: live.restarts + 1 }),
      ...overrides,
    },
  );
  return { ...answer, live };
}
