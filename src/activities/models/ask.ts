import type { Config } from '../../config/config.ts';
import { type Failure, FailureError, messageOf } from '../../plan/failure.ts';
import { own } from '../../plan/json.ts';
import { leastOutput, type ModelRequest } from '../../plan/message.ts';
import type { RunFiles } from '../tool-context.ts';
import { redact, redactPieces } from '../tools/secrets.ts';
import type { ModelTry, Reply, Tokens, TryOutcome } from './model-try.ts';

export interface AskContext {
  config: Config;
  signal: AbortSignal;
  files: RunFiles;
  onText(text: string): void;
  /** The text so far came from a model that then failed. */
  onRestart(): void;
}

export interface ModelAnswer {
  failures: { model: string; failure: Failure }[];
  /** Has an entry for a model that failed midway too. */
  usage: ({ model: string } & Tokens)[];
  /** Absent if every model failed, or the signal aborted. */
  reply?: Reply & { model: string; scripted: boolean };
}

/** Sends the request to each of its models in turn, once, until one replies. A provider's fault is never thrown. */
export async function askModel(request: ModelRequest, context: AskContext): Promise<ModelAnswer> {
  const { config, signal, files } = context;
  const answer: ModelAnswer = { failures: [], usage: [] };
  let spoke = false;

  for (const model of request.models) {
    const spent = request.metered ? answer.usage.reduce((sum, { input, output }) => sum + input + output, 0) : 0;
    const maxTokens = request.maxTokens - spent;
    if (signal.aborted || (spent > 0 && maxTokens < leastOutput)) break;
    if (spoke) context.onRestart();
    spoke = false;
    const live = redactPieces(config, (text) => {
      spoke = true;
      context.onText(text);
    });
    const [providerName = '', ...path] = model.split('/');
    const outcome = await tryModel({
      request: { ...request, maxTokens },
      model,
      providerName,
      id: path.join('/'),
      config,
      signal,
      files,
      onText: live.add,
    });
    if (outcome.tokens) answer.usage.push({ model, ...outcome.tokens });
    if ('reply' in outcome) {
      live.end();
      const scripted = own(config.providers, providerName)?.kind === 'Scripted';
      return { ...answer, reply: { ...outcome.reply, model, scripted } };
    }
    if (!signal.aborted) answer.failures.push({ model, failure: redact(config, outcome.failure) });
  }
  return answer;
}

async function tryModel(attempt: ModelTry): Promise<TryOutcome> {
  const { config, model, providerName, id } = attempt;
  const provider = own(config.providers, providerName);
  try {
    if (!provider || !id) {
      const message = `${model} is not provider/id with one of the providers ${Object.keys(config.providers).join(', ')}.`;
      throw new FailureError('unknown_model', message, { delivery: 'unsent' });
    }
    return provider.kind === 'Scripted'
      ? await (await import('./scripted.ts')).playScript(provider.replies, attempt)
      : await (await import('./remote.ts')).askRemote(provider, attempt);
  } catch (error) {
    if (error instanceof FailureError) return { failure: error.failure };
    const message = `The request to ${model} could not be prepared: ${messageOf(error)}`;
    return { failure: { code: 'model_error', message, retryable: true, delivery: 'unsent' } };
  }
}
