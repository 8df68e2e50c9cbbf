import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import {
  ListToolsResultSchema,
  McpError,
  ToolListChangedNotificationSchema,
  ToolSchema,
} from '@modelcontextprotocol/sdk/types.js';
import type { Config, McpServer } from '../../config/config.ts';
import { configuredFetch } from './connections.ts';
import { excerpt, readCredential, redact } from './secrets.ts';

/** The SDK refuses a whole list for one tool's odd schema, such as an input with no `type` or an output that is a list. */
const toolSchema = ToolSchema.pick({ name: true, description: true, annotations: true }).loose();
const pageSchema = ListToolsResultSchema.extend({ tools: toolSchema.array() });

export type Tool = ReturnType<typeof toolSchema.parse>;

const keptStderr = 64 * 1024;
const farewellMs = 1000;

/** A process that exits without closing its toolbox still takes its servers with it. */
const running = new Set<StdioClientTransport>();
process.once('exit', () => {
  for (const { pid } of running) {
    try {
      if (pid) process.kill(pid);
    } catch {
      // It ended first.
    }
  }
});

/** One connection to an MCP server, from its handshake to its end. */
export class McpSession {
  readonly client = new Client({ name: 'stepwell', version: '1' });
  /** Settles when the handshake has. */
  readonly opened: Promise<void>;
  readonly #config: Config;
  readonly #transport: StdioClientTransport | StreamableHTTPClientTransport;
  #tools: Promise<Map<string, Tool>> | undefined;
  #probe: Promise<void> | undefined;
  #stderr = '';
  #ended = false;

  constructor(name: string, server: McpServer, config: Config) {
    this.#config = config;
    this.#transport = transportFor(name, server, config);
    if (this.#transport instanceof StdioClientTransport) {
      running.add(this.#transport);
      this.#transport.stderr?.on('data', (chunk: Buffer) => {
        this.#stderr = (this.#stderr + chunk.toString()).slice(-keptStderr);
      });
    } else {
      this.client.onerror = () => this.#check();
    }
    this.client.onclose = () => {
      this.#ended = true;
      if (this.#transport instanceof StdioClientTransport) running.delete(this.#transport);
    };
    this.client.setNotificationHandler(ToolListChangedNotificationSchema, () => {
      this.#tools = undefined;
    });
    this.opened = this.client.connect(this.#transport).catch(async (error: unknown) => {
      await this.end();
      throw error;
    });
  }

  async isAlive(): Promise<boolean> {
    await this.#probe;
    return !this.#ended;
  }

  /** The last thing that the server's process wrote to stderr. */
  lastWords(): string {
    return excerpt(this.#config, redact(this.#config, this.#stderr).slice(-600), 600);
  }

  tools(): Promise<Map<string, Tool>> {
    this.#tools ??= this.#list().catch((error: unknown) => {
      this.#tools = undefined;
      throw error;
    });
    return this.#tools;
  }

  /** Tells an HTTP server that the session is over, so that it can free it, and ends it. */
  async close(): Promise<void> {
    if (this.#transport instanceof StreamableHTTPClientTransport && !this.#ended) {
      const timer = setTimeout(() => void this.end(), farewellMs);
      await this.#transport.terminateSession().catch(() => undefined);
      clearTimeout(timer);
    }
    await this.end();
  }

  /** Fails the calls in flight, and stops the server's process if it has one. */
  async end(): Promise<void> {
    this.#ended = true;
    await this.client.close();
  }

  async #list(): Promise<Map<string, Tool>> {
    const tools = new Map<string, Tool>();
    const seen = new Set<string | undefined>();
    for (let cursor: string | undefined; !seen.has(cursor); ) {
      seen.add(cursor);
      const page = await this.client.request({ method: 'tools/list', params: { cursor } }, pageSchema);
      for (const tool of page.tools) tools.set(tool.name, tool);
      cursor = page.nextCursor || undefined;
    }
    return tools;
  }

  /** Over HTTP nothing announces a server's death, and a call whose stream broke would wait for its timeout. */
  #check(): void {
    if (this.#ended) return;
    this.#probe ??= this.client
      .ping({ timeout: 5000 })
      .then(
        () => undefined,
        // An answer of any kind, or mere slowness, is no sign of death.
        (error: unknown) => (error instanceof McpError ? undefined : this.end()),
      )
      .finally(() => {
        this.#probe = undefined;
      });
  }
}

function transportFor(
  name: string,
  server: McpServer,
  config: Config,
): StdioClientTransport | StreamableHTTPClientTransport {
  const subject = `A secret of the MCP server ${name}`;
  if ('url' in server) {
    const headers = Object.entries(server.headers).map(([header, value]): [string, string] => [
      header,
      typeof value === 'string' ? value : value.prefix + readCredential(config, value, subject),
    ]);
    return new StreamableHTTPClientTransport(new URL(server.url), {
      fetch: configuredFetch(),
      requestInit: { headers: Object.fromEntries(headers) },
    });
  }
  const env = Object.entries(server.env).map(([key, value]) => [key, readCredential(config, value, subject)]);
  return new StdioClientTransport({ ...server, env: Object.fromEntries(env), stderr: 'pipe' });
}
