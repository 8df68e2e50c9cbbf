import {
  APICallError,
  InvalidArgumentError,
  InvalidPromptError,
  UnsupportedFunctionalityError,
} from '@ai-sdk/provider';
import type { RemoteProvider } from '../../config/config.ts';
import { type Failure, isRetryableStatus } from '../../plan/failure.ts';
import { isObject } from '../../plan/json.ts';
import { causes, neverConnected, troubleOf } from '../tools/connections.ts';
import { jsonOrText } from '../tools/http-body.ts';
import { retryAfter } from '../tools/retry-after.ts';
import { excerpt } from '../tools/secrets.ts';
import type { ModelTry } from './model-try.ts';
import { learnLimit } from './reply-limit.ts';

interface Sent {
  provider: RemoteProvider;
  baseURL: string;
  maxTokens: number;
}

const refusesLength = [400, 413, 422, 429];

const unsendable = [UnsupportedFunctionalityError, InvalidPromptError, InvalidArgumentError];

/** Whatever the SDK threw or streamed, as one sentence that names the cause. */
export function providerFailure(error: unknown, sent: Sent, attempt: ModelTry): Failure {
  const { model, config } = attempt;
  if (neverConnected(error)) {
    const message = `${model} could not be reached at ${new URL(sent.baseURL).origin}: ${troubleOf(error)}.`;
    return { code: 'provider_unreachable', message, retryable: true, delivery: 'unsent' };
  }
  if (causes(error).some(({ code }) => code === 'UND_ERR_HEADERS_TIMEOUT' || code === 'UND_ERR_BODY_TIMEOUT')) {
    const message = `${model} sent nothing for ${sent.provider.timeoutMs / 1000} s, the provider's Timeout.`;
    return { code: 'timeout', message, retryable: true, delivery: 'unknown' };
  }
  if (APICallError.isInstance(error) && (error.statusCode ?? 0) >= 300) return refusal(error, sent, attempt);
  const reason = excerpt(config, error instanceof Error ? troubleOf(error) : saidIn(error) || JSON.stringify(error));
  if (unsendable.some((kind) => kind.isInstance(error))) {
    return {
      code: 'model_error',
      message: `${model} cannot take this request: ${reason}`,
      retryable: false,
      delivery: 'unsent',
    };
  }
  return { code: 'model_error', message: `${model} gave no complete reply: ${reason}`, retryable: true };
}

function refusal(error: APICallError, { provider, maxTokens }: Sent, attempt: ModelTry): Failure {
  const { model, providerName, config } = attempt;
  const { statusCode: status = 500, responseBody: body = '', responseHeaders: headers = {} } = error;
  const isPage = headers['content-type']?.includes('html');
  const said = excerpt(config, (!isPage && saidIn(jsonOrText(body))) || error.message);

  // Google refuses a wrong key with a 400.
  if (status === 401 || body.includes('API_KEY_INVALID')) {
    const source = typeof provider.apiKey === 'object' ? provider.apiKey.secret : 'its ApiKey in stepwell.yaml';
    const message = `${providerName} refused the API key (${status}). Check ${source}.`;
    return { code: 'provider_auth', message, retryable: false, status };
  }
  const message = `${model} answered ${status}: ${said}`;
  if (refusesLength.includes(status) && learnLimit(provider, attempt, maxTokens, said)) {
    return { code: 'reply_limit', message, retryable: true };
  }
  const delay = /"retryDelay":\s*"([\d.]+)s"/.exec(body)?.[1];
  return {
    code: status === 429 ? 'rate_limited' : 'model_error',
    message,
    status,
    // OpenAI answers 429 too when an account is out of credit, or one request is above its limit for a minute.
    retryable: isRetryableStatus(status) && !/insufficient_quota|Request too large/.test(body),
    ...retryAfter({ 'retry-after': delay, ...headers }),
  };
}

/** The message in an error body or event, wherever this provider puts it. */
function saidIn(value: unknown): string {
  if (typeof value === 'string') return value;
  if (Array.isArray(value)) return saidIn(value[0]);
  return isObject(value)
    ? saidIn(value.error) || saidIn(value.message ?? value.response ?? value.detail ?? value.msg)
    : '';
}
