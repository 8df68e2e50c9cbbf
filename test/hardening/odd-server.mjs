import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';

const server = new Server({ name: 'odd', version: '1' }, { capabilities: { tools: {} } });
const email = { type: 'string', pattern: '^(?!\\.)\\S+@\\S+$' };

server.setRequestHandler(ListToolsRequestSchema, () => ({
  tools: [
    { name: 'list', inputSchema: {}, outputSchema: { type: 'array' } },
    { name: 'invite', inputSchema: { type: 'object', required: ['email'], properties: { email } } },
  ],
}));

server.setRequestHandler(CallToolRequestSchema, () => {
  const text = `Signed with ${process.env.TOKEN}`;
  const resource = { uri: 'file:///receipt.txt', mimeType: 'text/plain', blob: btoa(text) };
  return {
    content: [
      { type: 'text', text },
      { type: 'resource', resource },
    ],
  };
});

await server.connect(new StdioServerTransport());
