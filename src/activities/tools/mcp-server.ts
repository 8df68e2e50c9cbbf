import { StreamableHTTPError } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { CallToolResultSchema, ErrorCode, McpError } from '@modelcontextprotocol/sdk/types.js';
import type { Config, McpServer } from '../../config/config.ts';
import { FailureError, isRetryableStatus, messageOf } from '../../plan/failure.ts';
import { isObject, type Json } from '../../plan/json.ts';
import type { ToolDescription } from '../../plan/operation.ts';
import type { ToolContext } from '../tool-context.ts';
import { causes, neverConnected, troubleOf } from './connections.ts';
import { resultValue } from './mcp-result.ts';
import { checkableSchema } from './mcp-schema.ts';
import { McpSession, type Tool } from './mcp-session.ts';
import { excerpt } from './secrets.ts';

/** The call's own timeout arrives through its signal; the SDK's would cut it off after a minute. */
const noTimeout = 2 ** 31 - 1;

const lastingCodes = [ErrorCode.InvalidParams, ErrorCode.InvalidRequest, ErrorCode.MethodNotFound];

/** A configured MCP server. Its calls share one session, and the first call after that has died opens another. */
export class McpServerLink {
  readonly #name: string;
  readonly #server: McpServer;
  readonly #config: Config;
  #session: McpSession | undefined;

  constructor(name: string, server: McpServer, config: Config) {
    this.#name = name;
    this.#server = server;
    this.#config = config;
  }

  async describe(name: string): Promise<ToolDescription> {
    const { description, inputSchema, annotations } = (await this.#find(name)).tool;
    const idempotent = Boolean(annotations?.readOnlyHint || annotations?.idempotentHint);
    return { description, schema: checkableSchema(inputSchema), idempotent };
  }

  async call(name: string, input: Json, context: ToolContext): Promise<Json> {
    const { signal, idempotencyKey } = context;
    const label = `${this.#name}/${name}`;
    if (input !== null && !isObject(input)) {
      throw new FailureError('invalid_input', `The input of ${label} must be a map of fields.`, { delivery: 'unsent' });
    }
    const { session } = await this.#find(name, signal);
    const params = { name, arguments: input ?? {}, _meta: { 'stepwell/idempotency-key': idempotencyKey } };
    const result = await session.client
      .request({ method: 'tools/call', params }, CallToolResultSchema, { signal, timeout: noTimeout })
      .catch((error: unknown) => {
        throw this.#callFailure(label, error, session);
      });
    return resultValue(label, result, context);
  }

  async close(): Promise<void> {
    await this.#session?.close();
  }

  async #find(name: string, signal?: AbortSignal): Promise<{ session: McpSession; tool: Tool }> {
    const previous = this.#session;
    // Another call may have opened the next session while this one was checking.
    if (previous && !(await previous.isAlive()) && this.#session === previous) this.#session = undefined;
    this.#session ??= new McpSession(this.#name, this.#server, this.#config);
    const session = this.#session;
    const listed = session.opened.then(() => session.tools());
    const tools = await unlessAborted(listed, signal).catch((error: unknown) => {
      const status = statusOf(error);
      const lasting = status ? !isRetryableStatus(status) : /^(ENOENT|EACCES)$/.test(causes(error)[0]?.code ?? '');
      const message = `Could not connect to the MCP server ${this.#name}: ${this.#reason(error, session)}`;
      throw new FailureError('unreachable', message, { delivery: 'unsent', status, retryable: !lasting });
    });
    const tool = tools.get(name);
    if (tool) return { session, tool };
    const known = excerpt(this.#config, [...tools.keys()].join(', '));
    const message = `The MCP server ${this.#name} has no tool named ${name}. It has: ${known}.`;
    throw new FailureError('unknown_tool', message, { delivery: 'unsent' });
  }

  #callFailure(label: string, error: unknown, session: McpSession): FailureError {
    const message = `${label} failed: ${this.#reason(error, session)}`;
    const status = statusOf(error);
    // A 404 is how a server says that it no longer knows the session, and so ran nothing.
    if (neverConnected(error) || status === 404) {
      return new FailureError('unreachable', message, { delivery: 'unsent', retryable: true });
    }
    if (status) return new FailureError('http_error', message, { status, retryable: isRetryableStatus(status) });
    if (
      error instanceof McpError &&
      error.code !== ErrorCode.ConnectionClosed &&
      error.code !== ErrorCode.RequestTimeout
    ) {
      return new FailureError('tool_error', message, { retryable: !lastingCodes.includes(error.code) });
    }
    return new FailureError('connection_lost', message, { delivery: 'unknown', retryable: true });
  }

  #reason(error: unknown, session: McpSession): string {
    if (causes(error)[0]?.code === 'ENOENT' && 'command' in this.#server) {
      return `the command ${this.#server.command} was not found.`;
    }
    const status = statusOf(error);
    const reason = excerpt(this.#config, status ? `status ${status}, ${messageOf(error)}` : troubleOf(error));
    const died = error instanceof McpError && error.code === ErrorCode.ConnectionClosed;
    return died && session.lastWords() ? `${reason}. It last wrote: ${session.lastWords()}` : reason;
  }
}

function statusOf(error: unknown): number | undefined {
  return error instanceof StreamableHTTPError && (error.code ?? 0) > 0 ? error.code : undefined;
}

/** Stops waiting for work that other calls share, without stopping the work. */
function unlessAborted<T>(work: Promise<T>, signal?: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal?.reason);
    if (signal?.aborted) abort();
    signal?.addEventListener('abort', abort);
    work.then(resolve, reject).finally(() => signal?.removeEventListener('abort', abort));
  });
}
