import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { WebStandardStreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js';
import {
  CallToolRequestSchema,
  type CallToolResult,
  ErrorCode,
  ListToolsRequestSchema,
  McpError,
} from '@modelcontextprotocol/sdk/types.js';
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/sdk/validation/ajv';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { Stepwell } from '../../client/stepwell.ts';
import type { JsonObject } from '../../plan/json.ts';
import { Refusal } from '../../plan/refusal.ts';
import { hasEnded, type Run } from '../../plan/run.ts';
import type { Api } from '../app.ts';
import { runAfter } from '../turns.ts';
import { type RunTool, runTools, workflowTools } from './tools.ts';

/** Clients give up on a call after a minute, and would then not know the run's id. */
const waitSeconds = 45;
const jsonSchemaValidator = new AjvJsonSchemaValidator();

const instructions =
  "Each workflow is a tool that starts a run and gives its output. If a run's status is waiting, put its question to " +
  'the user and pass on their answer with stepwell_answer. If it is queued or running, call stepwell_read; do not start it again.';

/** Answers one request. Nothing is kept between requests, so any of several servers can take the next. */
export async function answerMcp(api: Api, request: FastifyRequest, reply: FastifyReply): Promise<Response> {
  const { stepwell, version } = api;
  const server = new Server(
    { name: 'stepwell', version },
    { capabilities: { tools: {} }, instructions, jsonSchemaValidator },
  );
  server.setRequestHandler(ListToolsRequestSchema, async () => ({
    tools: (await toolsOf(stepwell)).map(({ act, ...described }) => described),
  }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }): Promise<CallToolResult> => {
    try {
      const tool = (await toolsOf(stepwell)).find(({ name }) => name === params.name);
      if (!tool) throw new McpError(ErrorCode.InvalidParams, `There is no tool ${params.name}.`);
      const handle = await tool.act((params.arguments ?? {}) as JsonObject);
      return await resultOf(stepwell, await runAfter(api, reply, handle, { wait: true, timeout: waitSeconds }));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return { isError: true, content: [{ type: 'text', text: error.message }] };
    }
  });
  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
  await server.connect(transport);
  const headers = request.headers as Record<string, string>;
  const asked = new Request('http://localhost/mcp', { method: 'POST', headers });
  return transport.handleRequest(asked, { parsedBody: request.body }).finally(() => server.close());
}

async function toolsOf(stepwell: Stepwell): Promise<RunTool[]> {
  const all = [...runTools(stepwell), ...(await stepwell.workflows.list()).flatMap((w) => workflowTools(stepwell, w))];
  const names = new Set<string>();
  return all.filter(({ name }) => !names.has(name) && names.add(name));
}

/** What a model needs of a run. Its steps are left out, since they can be far larger than its output. */
async function resultOf(stepwell: Stepwell, run: Run): Promise<CallToolResult> {
  const { id, workflow, status, turn, output, partial, error, waits, files, usage } = run;
  const { triggers } = await stepwell.workflows.get(workflow.name, workflow.version);
  const continues = triggers.filter(({ kind }) => kind === 'Continue' && hasEnded(status));
  const structuredContent = { id, status, turn, output, partial, error, waits, files, usage, continues };
  return {
    isError: hasEnded(status) && status !== 'completed',
    structuredContent,
    content: [{ type: 'text', text: JSON.stringify(structuredContent) }],
  };
}
