import { useState } from 'react';
import { apiEvents } from './api.ts';

export interface Action {
  busy: boolean;
  error?: Error;
  /** Makes a change, and then has every page's data read again. Does nothing while another is under way. */
  perform(work: () => Promise<unknown>): Promise<void>;
}

export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, 'perform'>>({ busy: false });
  return {
    ...state,
    async perform(work): Promise<void> {
      if (state.busy) return;
      setState({ busy: true });
      try {
        await work();
        setState({ busy: false });
        apiEvents.dispatchEvent(new Event('changed'));
      } catch (error) {
        setState({ busy: false, error: error as Error });
      }
    },
  };
}
