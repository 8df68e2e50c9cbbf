import { type ReactNode, useState } from 'react';
import { ApiError, apiKey, get } from './api.ts';
import { Failure } from './ui/notice.tsx';
import { useAction } from './use-action.ts';

export function KeyGate({ onOpen }: { onOpen(): void }): ReactNode {
  const [key, setKey] = useState('');
  const { busy, error, perform } = useAction();
  const open = async (): Promise<void> => {
    apiKey.set(key.trim());
    try {
      await get('/workflows?limit=1');
    } catch (refusal) {
      apiKey.forget();
      // A key that cannot be put in a header is not the key either.
      throw refusal instanceof ApiError && refusal.status !== 401 ? refusal : new Error('That is not the API key.');
    }
    onOpen();
  };
  return (
    <main className="gate">
      <title>API key · Stepwell</title>
      <form
        className="card padded stack"
        onSubmit={(event) => {
          event.preventDefault();
          void perform(open);
        }}
      >
        <img src="/icon.svg" alt="" width={40} height={40} />
        <h1>Open Stepwell</h1>
        <p className="muted">
          This server asks for its <code>STEPWELL_API_KEY</code>. The console keeps it until you close this tab.
        </p>
        <label className="field">
          <span className="label">API key</span>
          <input
            type="password"
            autoComplete="current-password"
            required
            // biome-ignore lint/a11y/noAutofocus: it is the page's only field
            autoFocus
            value={key}
            onChange={(event) => setKey(event.target.value)}
          />
        </label>
        <Failure error={error} />
        <button type="submit" className="primary" aria-disabled={busy}>
          Continue
        </button>
      </form>
    </main>
  );
}
