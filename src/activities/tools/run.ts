import type { Json } from '../../plan/json.ts';
import type { Locator, ToolDescription } from '../../plan/operation.ts';
import type { ToolContext } from '../tool-context.ts';
import { describeModuleTool, runModuleTool } from './module-tool.ts';
import type { Toolbox } from './toolbox.ts';

export { Toolbox } from './toolbox.ts';

/** Loaded on first use, and kept: Node resolves the path again on every `import()`. */
let httpTool: typeof import('./http-tool.ts') | undefined;

/** Makes one try of a call. It fails by throwing a `FailureError` whose `delivery` says whether the call left. */
export async function runTool(
  locator: Exclude<Locator, { kind: 'builtin' | 'activity' }>,
  input: Json,
  context: ToolContext,
  tools: Toolbox,
): Promise<Json> {
  switch (locator.kind) {
    case 'http':
      httpTool ??= await import('./http-tool.ts');
      return httpTool.runHttpTool(locator, input, context);
    case 'mcp':
      return (await tools.mcpServer(locator.server)).call(locator.tool, input, context);
    case 'module':
      return runModuleTool(locator.name, await tools.moduleTool(locator.name), input, context);
  }
}

export async function describeTool(
  locator: Extract<Locator, { kind: 'mcp' | 'module' }>,
  tools: Toolbox,
): Promise<ToolDescription> {
  return locator.kind === 'mcp'
    ? (await tools.mcpServer(locator.server)).describe(locator.tool)
    : describeModuleTool(await tools.moduleTool(locator.name));
}
