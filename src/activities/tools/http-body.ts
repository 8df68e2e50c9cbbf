import { isUtf8 } from 'node:buffer';
import { posix } from 'node:path';
import { unescape as percentDecode } from 'node:querystring';
import { decodeBuffer, getEncoding } from 'encoding-sniffer';
import type { Json } from '../../plan/json.ts';
import type { ToolContext } from '../tool-context.ts';
import type { HttpResponse } from './http-exchange.ts';
import { redact, saveReceived } from './secrets.ts';

/** Such as `text/html`; empty if the response declares none. */
export function mediaTypeOf({ headers }: HttpResponse): string {
  return (headers['content-type'] ?? '')
    .replace(/[;,].*/s, '')
    .trim()
    .toLowerCase();
}

export function isHtml(mediaType: string): boolean {
  return mediaType === 'text/html' || mediaType === 'application/xhtml+xml';
}

export function isPdf({ bytes }: HttpResponse): boolean {
  return bytes.toString('latin1', 0, 5) === '%PDF-';
}

/** Whether the body is text: by its declared type, or by its bytes where the type does not tell. */
export function isText(response: HttpResponse): boolean {
  const type = mediaTypeOf(response);
  if (isPdf(response)) return false;
  if (/^text\/|[/+](json|xml)$/.test(type)) return true;
  return !/^(image|audio|video|font)\//.test(type) && isUtf8(response.bytes) && !response.bytes.includes(0);
}

/** Decodes as a browser does. `encoding` overrides what the response declares. */
export function decodeBody(response: HttpResponse, encoding?: string): { text: string; charset: string } {
  const options = {
    transportLayerEncodingLabel: encoding ?? /charset="?([\w:.-]+)/i.exec(response.headers['content-type'] ?? '')?.[1],
    defaultEncoding: 'utf-8',
    // Only markup declares its encoding within itself; other text can have no more than a byte order mark.
    maxBytes: /html|xml/.test(mediaTypeOf(response)) ? 4096 : 3,
  };
  return { text: decodeBuffer(response.bytes, options), charset: getEncoding(response.bytes, options).toLowerCase() };
}

/** The body as a result: parsed if it is JSON, null if it is empty, and saved as a file of the run if it is not text. */
export async function bodyValue(
  response: HttpResponse,
  context: ToolContext,
): Promise<{ value: Json; charset: string }> {
  const { bytes, url } = response;
  const type = mediaTypeOf(response);
  if (bytes.length === 0) return { value: null, charset: 'utf-8' };
  if (!isText(response)) {
    const filename = posix.basename(percentDecode(redact(context.config, url.pathname))) || 'download';
    return {
      value: await saveReceived(context, { filename, mimeType: type || 'application/octet-stream', bytes }),
      charset: 'binary',
    };
  }
  const { text, charset } = decodeBody(response);
  return { value: type === '' || /[/+]json$/.test(type) ? jsonOrText(text) : text, charset };
}

/** The call has had its effect by now, so text that is not the JSON it should be is still given. */
export function jsonOrText(text: string): Json {
  try {
    return JSON.parse(text) as Json;
  } catch {
    return text;
  }
}
