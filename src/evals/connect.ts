import { type ConnectOptions, clientOf, linkOf } from '../client/connect.ts';
import type { Stepwell } from '../client/stepwell.ts';
import type { Evaluations } from './evaluations.ts';
import { localEvaluations } from './local.ts';

export type Client = Stepwell & Evaluations;

/** Gives a client. It opens the store and reaches Temporal only when a call needs them. */
export async function connect(options: ConnectOptions = {}): Promise<Client> {
  if (options.url !== undefined) return (await import('./remote.ts')).connectRemote(options.url, options.apiKey);
  const link = linkOf(options);
  const stepwell = clientOf(link);
  const { stop, ...evaluations } = localEvaluations(link);
  return { ...stepwell, ...evaluations, close: () => stop().finally(stepwell.close) };
}
