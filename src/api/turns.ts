import type { FastifyReply, FastifyRequest } from 'fastify';
import type { FromSchema } from 'json-schema-to-ts';
import type { RunHandle, TurnRequest } from '../client/stepwell.ts';
import { ConfigError } from '../config/error.ts';
import { parseModelChoice } from '../config/models.ts';
import type { Json } from '../plan/json.ts';
import { Refusal } from '../plan/refusal.ts';
import type { Run } from '../plan/run.ts';
import type { Api } from './app.ts';
import { anyJson, exactly, flag, listOf, mapOf, text } from './schemas/parts.ts';
import { filesOf } from './uploads.ts';

export const runParams = exactly({ id: text }, ['id']);

/** `allowHosts` is not among them: the network rule is the deployment's, and no caller can widen it. */
export const turnFields = {
  input: anyJson,
  trigger: { ...text, description: 'The first trigger that fits, if absent.' },
  fields: { ...mapOf(text), description: 'Input fields as text, each read as the type that the trigger declares.' },
  model: { ...listOf(text), minItems: 1, description: 'Aliases or provider/id entries that replace `Default`.' },
} as const;

export const turnBody = exactly(turnFields);
export const jsonOrForm = ['application/json', 'multipart/form-data'];

export const waitQuery = exactly({
  wait: { ...flag, description: 'Answer only when the turn has ended or is waiting.' },
  timeout: { type: 'integer', minimum: 1, maximum: 86_400, description: 'Seconds, after which `wait` gives up.' },
});

export function modelsOf({ config }: Api, model: string[] | undefined): string[] | undefined {
  try {
    return model?.flatMap((entry) => parseModelChoice('model', entry, config));
  } catch (error) {
    throw error instanceof ConfigError ? new Refusal('invalid_input', error.message) : error;
  }
}

export function turnOf(api: Api, request: FastifyRequest, body: FromSchema<typeof turnBody>): TurnRequest {
  const { input, trigger, fields, model } = body;
  return { input: input as Json | undefined, trigger, fields, files: filesOf(request), model: modelsOf(api, model) };
}

/** The run: with `wait`, once it is at rest, or as it is when the time is up or the server stops. */
export async function runAfter(
  api: Api,
  reply: FastifyReply,
  run: RunHandle,
  { wait, timeout }: FromSchema<typeof waitQuery>,
): Promise<Run> {
  if (!wait) return run.read();
  const late = new AbortController();
  const timer = timeout && setTimeout(() => late.abort(), timeout * 1000);
  const signal = AbortSignal.any([api.signalOf(reply), late.signal]);
  try {
    return await run.result({ signal });
  } catch (error) {
    if (!signal.aborted) throw error;
    return await run.read();
  } finally {
    clearTimeout(timer);
  }
}
