import type { Config } from '../../config/config.ts';
import type { DefinedTool } from '../../plan/define-tool.ts';
import { FailureError } from '../../plan/failure.ts';
import { own } from '../../plan/json.ts';
import type { McpServerLink } from './mcp-server.ts';
import { loadTools } from './module-tool.ts';

/** A worker's module tools and MCP connections. Nothing is loaded or started before its first use. */
export class Toolbox {
  readonly #config: Config;
  readonly #extraTools: DefinedTool[];
  readonly #servers = new Map<string, McpServerLink>();
  #exported: Promise<Map<string, DefinedTool>> | undefined;
  #closed = false;

  /** `extraTools` need a `name`, and win over the config's tools of that name. */
  constructor(config: Config, extraTools: DefinedTool[] = []) {
    if (extraTools.some((tool) => !tool.name)) throw new TypeError('A tool that is passed to a worker needs a name.');
    this.#config = config;
    this.#extraTools = extraTools;
  }

  async moduleTool(name: string): Promise<DefinedTool> {
    const extra = this.#extraTools.find((tool) => tool.name === name);
    if (extra) return extra;
    this.#exported ??= loadTools(this.#config).catch((error: unknown) => {
      this.#exported = undefined;
      throw error;
    });
    const exported = await this.#exported;
    const tool = exported.get(name);
    if (tool) return tool;
    const known = [...exported.keys(), ...this.#extraTools.map((other) => other.name)];
    const hint = known.length
      ? `The worker has: ${known.join(', ')}.`
      : 'Export one made with defineTool from the file that Tools names in stepwell.yaml.';
    throw new FailureError('unknown_tool', `There is no module tool named ${name}. ${hint}`, { delivery: 'unsent' });
  }

  async mcpServer(name: string): Promise<McpServerLink> {
    const settings = own(this.#config.mcpServers, name);
    if (!settings) {
      const message = `There is no MCP server named ${name}. Add it under McpServers in stepwell.yaml.`;
      throw new FailureError('unknown_tool', message, { delivery: 'unsent' });
    }
    const { McpServerLink } = await import('./mcp-server.ts');
    if (this.#closed)
      throw new FailureError('unreachable', 'The worker is stopping.', { delivery: 'unsent', retryable: true });
    const server = this.#servers.get(name) ?? new McpServerLink(name, settings, this.#config);
    this.#servers.set(name, server);
    return server;
  }

  /** Ends every connection, and every process that was started for one. */
  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([...this.#servers.values()].map((server) => server.close()));
  }
}
