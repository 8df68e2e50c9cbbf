import { createHash } from 'node:crypto';
import type { LanguageModelV3FunctionTool } from '@ai-sdk/provider';
import { messageOf } from '../../plan/failure.ts';
import { isObject, type Json } from '../../plan/json.ts';
import type { OfferedTool, ToolCall } from '../../plan/message.ts';
import { unwrap, wireSchema } from './wire-schema.ts';

/** What every provider accepts. Anthropic's client keeps `json` for structured replies. */
const validName = /^(?!json$)[A-Za-z_][\w-]{0,63}$/;

/** The offered operations as providers need them, and their calls in both directions. */
export class WireTools {
  readonly definitions: LanguageModelV3FunctionTool[] = [];
  readonly #offered = new Map<string, { operation: string; wrapped: boolean }>();

  constructor(tools: OfferedTool[]) {
    for (const tool of tools) {
      const name = wireName(tool.name);
      // An operation that says nothing of its input takes fields, like most.
      const takesAnything = Object.keys(tool.schema).every((keyword) => keyword === 'description');
      const { schema, wrapped } = wireSchema(takesAnything ? { type: 'object' } : tool.schema);
      const inputSchema = { properties: {}, ...schema };
      this.definitions.push({ type: 'function', name, description: tool.description, inputSchema });
      this.#offered.set(name, { operation: tool.name, wrapped });
    }
  }

  /** Providers take nothing but an object as a call's arguments. */
  write({ operation, input }: ToolCall): { toolName: string; input: Json } {
    const toolName = wireName(operation);
    return { toolName, input: isObject(input) && !this.#offered.get(toolName)?.wrapped ? input : { value: input } };
  }

  read(id: string, name: string, text: string): ToolCall {
    const { operation = name, wrapped = false } = this.#offered.get(name) ?? {};
    try {
      const input = JSON.parse(text.trim() || '{}') as Json;
      return { id, operation, input: wrapped ? unwrap(input) : input };
    } catch (error) {
      return { id, operation, input: text, malformed: `The arguments are not valid JSON: ${messageOf(error)}` };
    }
  }
}

function wireName(name: string): string {
  if (validName.test(name)) return name;
  const hash = createHash('sha256').update(name).digest('hex').slice(0, 8);
  return `_${name.replace(/[^\w-]/g, '_').slice(0, 54)}_${hash}`;
}
