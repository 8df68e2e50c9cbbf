import type { Routes } from '../app.ts';
import { HttpRefusal } from '../problems.ts';

/** MCP's Streamable HTTP transport. Its code loads with the first request. */
export const mcpRoutes: Routes = (app, api) => {
  const schema = { hide: true };
  app.post('/mcp', { schema }, async (request, reply) =>
    (await import('../mcp/server.ts')).answerMcp(api, request, reply),
  );
  app.route({
    method: ['GET', 'DELETE'],
    url: '/mcp',
    schema,
    async handler(_, reply): Promise<never> {
      reply.header('allow', 'POST');
      throw new HttpRefusal(405, 'This MCP server keeps no sessions, and takes only POST.');
    },
  });
};
