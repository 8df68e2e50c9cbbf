import type { CallOrder, ModelOrder, Outcome } from '../plan/call.ts';
import { type Failure, messageOf } from '../plan/failure.ts';
import type { Json } from '../plan/json.ts';
import type { Message } from '../plan/message.ts';
import { conform, describeProblems } from '../plan/schema.ts';
import { valueProblem } from '../plan/value-size.ts';
import { appendMessages, loadMessages } from '../store/messages.ts';
import type { Result, Try } from './call.ts';
import type { ModelAnswer } from './models/ask.ts';
import { runFiles } from './run-resources.ts';
import { persist, type Services } from './services.ts';
import { TextStream } from './text-stream.ts';
import { redact } from './tools/secrets.ts';

/** The conversations that this worker has just added to, by run and head, for as long as memory is not wanted for better. */
const recent = new Map<string, WeakRef<Message[]>>();
const forgotten = new FinalizationRegistry<string>((key) => recent.delete(key));

export async function performModel(services: Services, order: CallOrder<ModelOrder>, attempt: Try): Promise<Result> {
  const { config, store } = services;
  const { kind, head, added, aside, correction, ...request } = order.request;
  const runId = order.run.id;
  const [{ askModel }, history] = await Promise.all([
    import('./models/ask.ts'),
    recent.get(`${runId} ${head}`)?.deref() ?? persist(() => loadMessages(store.db, runId, head)),
  ]);
  const retry: Message[] = correction
    ? [{ role: 'user', text: `Your last reply was not accepted. ${correction} Reply again.` }]
    : [];

  const stream = new TextStream(order, attempt);
  const isForReader = !request.schema && !aside;
  const { usage, failures, reply } = await askModel(
    { ...request, messages: [...history, ...added, ...retry] },
    {
      config,
      signal: attempt.signal,
      files: runFiles(services, order.run),
      onText: (text) => isForReader && stream.add(text),
      onRestart: () => stream.restart(),
    },
  );
  const rest = await stream.end();
  if (!reply) return { failure: overall(failures), model: { usage, failures } };

  const model = { usage, failures, reply: { model: reply.model, scripted: reply.scripted } };
  const verdict = judgeReply(reply, order.request, config.ceilings.ValueSize);
  if ('failure' in verdict) return { failure: verdict.failure, model };
  const whole = redact(config, reply.message);
  const { native, ...message } = whole;
  return {
    value: verdict.value,
    model: { ...model, message },
    async commit(tx, run): Promise<Partial<Outcome>> {
      await rest(tx, run);
      if (aside) return {};
      const stored = await appendMessages(tx, runId, head, [...added, whole]);
      const messages = [...history, ...added, whole];
      recent.set(`${runId} ${stored}`, new WeakRef(messages));
      forgotten.register(messages, `${runId} ${stored}`);
      return { model: { ...model, message, head: stored ?? undefined } };
    },
  };
}

/** One failure for a request that every model failed. Another attempt is worth making if it is for any of them. */
function overall(failures: ModelAnswer['failures']): Failure {
  const retryable = failures.filter(({ failure }) => failure.retryable);
  const lead: Failure = (retryable[0] ?? failures[0])?.failure ?? { code: 'model_error', message: '', retryable: true };
  const retryAfterMs = Math.max(0, ...retryable.map(({ failure }) => failure.retryAfterMs ?? 0));
  const message = failures
    .map(({ model, failure }) => (failure.message.includes(model) ? failure.message : `${model}: ${failure.message}`))
    .join(' ');
  return {
    code: lead.code,
    status: lead.status,
    retryable: lead.retryable,
    message: message || 'No model replied.',
    retryAfterMs,
  };
}

function judgeReply(
  { message, finish }: NonNullable<ModelAnswer['reply']>,
  { schema, maxTokens }: ModelOrder,
  maxSize: number,
): { value: Json } | { failure: Failure } {
  const refuse = (code: string, text: string, retryable: boolean = true): { failure: Failure } => ({
    failure: { code, message: text, retryable },
  });
  if (finish === 'length')
    return refuse('reply_cut_off', `The reply was cut off at its length limit (${maxTokens} tokens at most).`);
  if (finish === 'filtered') return refuse('reply_filtered', "The provider's content filter stopped the reply.", false);

  const calls = message.calls.map(({ id, operation, input }) => ({ Id: id, Operation: operation, Input: input }));
  const isStructured = schema !== undefined && calls.length === 0;
  let value: Json = { Content: message.text, ToolCalls: calls };
  try {
    if (isStructured) value = JSON.parse(message.text) as Json;
  } catch (error) {
    return refuse('invalid_reply', `The reply is not JSON: ${messageOf(error)}.`);
  }
  const tooLarge = valueProblem(value, maxSize);
  if (tooLarge) return refuse('invalid_reply', `The reply ${tooLarge}.`);
  const checked = isStructured ? conform(schema, value) : { value, problems: [] };
  if (checked.problems.length)
    return refuse('invalid_reply', `The reply does not match its schema: ${describeProblems(checked.problems)}.`);
  return { value: checked.value };
}
