import { StringDecoder } from 'node:string_decoder';
import { FailureError, messageOf } from '../../../plan/failure.ts';
import { corrupt } from './office-file.ts';

/** Element names come without their prefix. `attributes` is the rest of the tag, for `attribute`. */
export interface XmlHandlers {
  open(name: string, attributes: string): void;
  close?(name: string): void;
  text?(text: string): void;
  /** True: the rest of the part is not needed. */
  done?(): boolean;
}

const chunkBytes = 1 << 20;
const maxTokenChars = 4 << 20;
const maxDepth = 256;
const entities: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };

export function unescapeXml(text: string): string {
  if (!text.includes('&')) return text;
  return text.replace(/&(?:#(x[\da-f]+|\d+)|(amp|lt|gt|quot|apos));/gi, (whole, code?: string, name?: string) =>
    code ? String.fromCodePoint(Number(`0${code}`)) : (entities[name ?? ''] ?? whole),
  );
}

export function escapeXml(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;').replaceAll('"', '&quot;');
}

/** The value of an attribute, with or without a prefix. */
export function attribute(attributes: string, name: string): string | undefined {
  for (let at = 0; ; ) {
    const equals = attributes.indexOf('=', at);
    if (equals < 0) return undefined;
    let end = equals;
    let open = equals + 1;
    while (attributes.charCodeAt(end - 1) <= 32) end--;
    while (attributes.charCodeAt(open) <= 32) open++;
    at = attributes.indexOf(attributes.charAt(open), open + 1);
    if (at <= open) return undefined;
    const before = attributes.charCodeAt(end - name.length - 1);
    if ((before <= 32 || before === 58) && attributes.endsWith(name, end))
      return unescapeXml(attributes.slice(open + 1, at));
  }
}

/**
 * Reads a part piece by piece; an empty one has no elements. General XML parsers took twice as long over a sheet. Office
 * files have no document type, so one is refused and no entity is ever expanded.
 */
export function readXml(part: Uint8Array, filename: string, handlers: XmlHandlers): void {
  const decoder = new StringDecoder();
  const open: string[] = [];
  let rest = '';
  try {
    for (let start = 0; start < part.length; start += chunkBytes) {
      const xml = rest + decoder.write(part.subarray(start, start + chunkBytes));
      rest = xml.slice(readTokens(xml, open, handlers));
      if (handlers.done?.()) return;
      if (rest.length > maxTokenChars) throw new Error('a tag or a text is too long');
    }
    if (open.length || rest.trim()) throw new Error('it ends early');
  } catch (error) {
    throw error instanceof FailureError ? error : corrupt(filename, `its XML is not valid (${messageOf(error)})`);
  }
}

/** Gives the offset of the first token that is not whole yet. `open` holds the elements that have not closed. */
function readTokens(xml: string, open: string[], handlers: XmlHandlers): number {
  for (let at = 0; ; ) {
    const start = xml.indexOf('<', at);
    const end = start < 0 ? 0 : endOfTag(xml, start);
    if (!end) return at;
    if (start > at) handlers.text?.(unescapeXml(xml.slice(at, start).replaceAll('\r\n', '\n')));
    at = end;
    const kind = xml[start + 1];
    if (kind === '!' && xml.startsWith('<![CDATA[', start)) handlers.text?.(xml.slice(start + 9, end - 3));
    else if (kind === '!' && !xml.startsWith('<!--', start)) throw new Error('it declares a document type');
    if (kind === '!' || kind === '?') continue;

    const empty = xml[end - 2] === '/';
    const last = end - (empty ? 2 : 1);
    let from = start + (kind === '/' ? 2 : 1);
    let to = from;
    for (; to < last && xml.charCodeAt(to) > 32; to++) if (xml[to] === ':') from = to + 1;
    const name = xml.slice(from, to);
    if (kind !== '/') handlers.open(name, xml.slice(to, last));
    if (kind === '/' && open.pop() !== name) throw new Error(`</${name.slice(0, 40)}> closes another element`);
    if (kind === '/' || empty) handlers.close?.(name);
    else if (open.push(name) > maxDepth) throw new Error('it is nested too deeply');
  }
}

/** The offset after the tag, comment or CDATA section that starts here; 0 if it does not end. */
function endOfTag(xml: string, start: number): number {
  if (xml[start + 1] === '!') {
    const closer = xml[start + 2] === '[' ? ']]>' : xml[start + 2] === '-' ? '-->' : '>';
    const end = xml.indexOf(closer, start);
    return end < 0 ? 0 : end + closer.length;
  }
  let quote = 0;
  for (let at = start + 1; at < xml.length; at++) {
    const code = xml.charCodeAt(at);
    if (quote) quote = code === quote ? 0 : quote;
    else if (code === 62) return at + 1;
    else if (code === 34 || code === 39) quote = code;
  }
  return 0;
}
