import type { FromSchema } from 'json-schema-to-ts';
import { type Ceilings, defaultCeilings } from '../plan/limits.ts';

const text = { type: 'string', minLength: 1 } as const;
const texts = { type: 'array', items: text } as const;
const count = { type: 'integer', minimum: 1 } as const;
const dollars = { type: 'number', minimum: 0, description: 'Dollars a million tokens.' } as const;
const duration = { type: 'string', description: 'A duration such as PT30S, 5m or 2h.' } as const;
const secretName = { ...text, description: 'The environment variable that holds the value.' } as const;

const credential = {
  type: ['string', 'object'],
  description: 'The value itself, or { Secret: NAME } to read it from the environment.',
  properties: { Secret: secretName },
  required: ['Secret'],
  additionalProperties: false,
} as const;

const header = { ...credential, properties: { Secret: secretName, Prefix: { type: 'string' } } } as const;

const provider = {
  type: 'object',
  properties: {
    Kind: { enum: ['OpenAI', 'Anthropic', 'Google', 'OpenAICompatible', 'Scripted'] },
    BaseUrl: { ...text, description: 'The root of the API, with its version, such as http://127.0.0.1:8080/v1.' },
    ApiKey: credential,
    Concurrency: { ...count, description: 'The most requests that one worker has in flight to this provider.' },
    Timeout: { ...duration, description: 'How long a request may go without any sign of life.' },
    Replies: { ...text, description: 'For Scripted: the file of replies.' },
  },
  additionalProperties: false,
} as const;

const mcpServer = {
  type: 'object',
  properties: {
    Command: { ...text, description: 'A program that speaks MCP on its standard input and output.' },
    Args: { type: 'array', items: { type: ['string', 'number'] } },
    Env: { type: 'object', additionalProperties: credential },
    Cwd: text,
    Url: { ...text, description: 'A server that speaks MCP over HTTP.' },
    Headers: { type: 'object', additionalProperties: header },
  },
  additionalProperties: false,
} as const;

const durationCeilings: string[] = [
  'TurnDuration',
  'LostTurnCheck',
  'EphemeralRuns',
  'GuardCache',
] satisfies (keyof Ceilings)[];

const ceilings = Object.fromEntries(
  Object.keys(defaultCeilings).map((name) => [name, durationCeilings.includes(name) ? duration : count]),
) as Record<keyof Ceilings, typeof duration | typeof count>;

/** The JSON Schema of `stepwell.yaml`. */
export const configSchema = {
  $schema: 'http://json-schema.org/draft-07/schema#',
  title: 'Stepwell configuration',
  type: 'object',
  properties: {
    Providers: {
      type: 'object',
      description: 'Where models are served. openai, anthropic, google and ollama exist without an entry.',
      additionalProperties: provider,
    },
    Models: {
      type: 'object',
      description: 'Aliases, each for one provider/id or a list of them in failover order.',
      additionalProperties: { type: ['string', 'array'], items: text, minItems: 1 },
    },
    Prices: {
      type: 'object',
      description: 'Prices by provider/id.',
      additionalProperties: {
        type: 'object',
        properties: { Input: dollars, Output: dollars },
        required: ['Input', 'Output'],
        additionalProperties: false,
      },
    },
    Ceilings: {
      type: 'object',
      description: 'Limits that no workflow can pass.',
      properties: ceilings,
      additionalProperties: false,
    },
    Secrets: { ...texts, description: 'The only environment variables that a workflow may name.' },
    Variables: {
      type: 'object',
      description: "Plain values for a pipeline's env.NAME.",
      additionalProperties: { type: ['string', 'number', 'boolean'] },
    },
    AllowHosts: { ...texts, description: 'Private hosts that an address taken from data may name.' },
    Tools: { ...text, description: 'The module whose exports are made with defineTool.' },
    McpServers: { type: 'object', additionalProperties: mcpServer },
    Temporal: {
      type: 'object',
      description: 'With no Address, the embedded server is used.',
      properties: {
        Address: { ...text, description: 'host:port' },
        Namespace: text,
        TaskQueue: text,
        UiUrl: { ...text, description: 'Where people open the Temporal UI.' },
      },
      additionalProperties: false,
    },
    Database: { ...credential, description: 'A Postgres URL, or { Secret: NAME }. Absent: SQLite.' },
  },
  additionalProperties: false,
} as const;

export type WrittenConfig = FromSchema<typeof configSchema>;
export type WrittenProvider = FromSchema<typeof provider>;
export type WrittenMcpServer = FromSchema<typeof mcpServer>;
export type WrittenCredential = FromSchema<typeof credential>;
