import { posix } from 'node:path';
import { type CallToolResult, type ContentBlock, ErrorCode } from '@modelcontextprotocol/sdk/types.js';
import { FailureError } from '../../plan/failure.ts';
import type { Json, JsonObject } from '../../plan/json.ts';
import type { ToolContext } from '../tool-context.ts';
import { jsonOrText } from './http-body.ts';
import { excerpt, saveReceived } from './secrets.ts';

/** Structured content if there is any; else the text, parsed if it is a JSON map or list; else a list of the blocks. */
export async function resultValue(label: string, result: CallToolResult, context: ToolContext): Promise<Json> {
  const { content, structuredContent, isError } = result;
  const texts = content.flatMap((block) => (block.type === 'text' ? [block.text] : []));
  const text = texts.join('\n');
  if (isError) {
    const reason = excerpt(context.config, text || JSON.stringify(structuredContent) || 'it gave no reason', 2000);
    // Servers report arguments that they refuse in this way too.
    const retryable = !text.includes(`MCP error ${ErrorCode.InvalidParams}`);
    throw new FailureError('tool_error', `${label} failed: ${reason}`, { retryable });
  }
  if (structuredContent) return structuredContent as JsonObject;
  if (content.length === 0) return null;
  if (texts.length === content.length) return /^\s*[[{]/.test(text) ? jsonOrText(text) : text;
  return Promise.all(content.map((block) => blockValue(block, context)));
}

async function blockValue(block: ContentBlock, context: ToolContext): Promise<Json> {
  const save = (filename: string, base64: string, mimeType = 'application/octet-stream'): Promise<Json> =>
    saveReceived(context, { filename, mimeType, bytes: Buffer.from(base64, 'base64') });
  switch (block.type) {
    case 'text':
      return block.text;
    case 'image':
    case 'audio':
      return save(`${block.type}.${/\/(\w+)/.exec(block.mimeType)?.[1] ?? 'bin'}`, block.data, block.mimeType);
    case 'resource_link':
      return { uri: block.uri, name: block.name, description: block.description ?? null };
    case 'resource': {
      const { resource } = block;
      if ('text' in resource) return { uri: resource.uri, text: resource.text };
      return save(posix.basename(resource.uri), resource.blob, resource.mimeType);
    }
  }
}
