import type { Builtin } from '../definition.ts';

export const longestTimeout = 3_600_000;

const url = { type: 'string', minLength: 1, description: 'An http or https address.' } as const;

const timeout = {
  type: 'integer',
  minimum: 1,
  maximum: longestTimeout,
  default: 30_000,
  description: 'Milliseconds for the whole request.',
} as const;

export const fetchPage = {
  name: 'fetchPage',
  description: 'Fetches a web page or a PDF and gives its content as readable Markdown.',
  input: { type: 'object', properties: { url }, required: ['url'], additionalProperties: false },
  output: { type: 'string' },
  reachesOut: true,
  idempotent: true,
} as const satisfies Builtin;

export const http = {
  name: 'action.http',
  description: 'Sends an HTTP request. A status outside 200 to 299 fails it.',
  input: {
    type: 'object',
    properties: {
      url,
      method: { enum: ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE'], default: 'GET' },
      headers: { type: 'object', additionalProperties: { type: ['string', 'number', 'boolean'] } },
      body: { description: 'Text is sent as it is, anything else as JSON.' },
      timeout,
      insecureSkipTlsVerify: {
        type: 'boolean',
        default: false,
        description: "Accepts any certificate from the url's own origin.",
      },
    },
    required: ['url'],
    additionalProperties: false,
  },
  output: {
    type: 'object',
    properties: {
      status: { type: 'integer' },
      statusText: { type: 'string' },
      headers: { type: 'object', additionalProperties: { type: 'string' } },
      body: { description: 'Parsed if it is JSON, else text.' },
      responseCharset: { type: 'string' },
    },
    required: ['status', 'statusText', 'headers', 'body', 'responseCharset'],
    additionalProperties: false,
  },
  problems: ({ method = 'GET', body = null }) =>
    body !== null && (method === 'GET' || method === 'HEAD')
      ? [{ path: ['body'], message: `A ${method} request has no body. Set method to POST, PUT, PATCH or DELETE.` }]
      : [],
  reachesOut: true,
  idempotent: ({ method = 'GET' }) => method === 'GET' || method === 'HEAD',
} as const satisfies Builtin;

export const websiteReader = {
  name: 'action.website-reader',
  description: 'Reads the main content of a web page as Markdown, with its title and author.',
  input: {
    type: 'object',
    properties: {
      url,
      timeout,
      encoding: {
        enum: ['auto', 'utf-8', 'latin1', 'windows-1250', 'windows-1252', 'iso-8859-2'],
        default: 'auto',
        description: 'With auto, the one that the response or the page declares, else UTF-8.',
      },
    },
    required: ['url'],
    additionalProperties: false,
  },
  output: {
    type: 'object',
    properties: {
      markdown: { type: 'string' },
      title: { type: ['string', 'null'] },
      excerpt: { type: ['string', 'null'] },
      byline: { type: ['string', 'null'] },
      siteName: { type: ['string', 'null'] },
      length: { type: 'integer', description: 'The number of characters in markdown.' },
      url: { type: 'string', description: 'The address after redirects.' },
    },
    required: ['markdown', 'title', 'excerpt', 'byline', 'siteName', 'length', 'url'],
    additionalProperties: false,
  },
  reachesOut: true,
  idempotent: true,
} as const satisfies Builtin;

export const webBuiltins: Builtin[] = [fetchPage, http, websiteReader];
