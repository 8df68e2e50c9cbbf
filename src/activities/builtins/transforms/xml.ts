import { Parser } from 'saxen';
import { FailureError, messageOf } from '../../../plan/failure.ts';
import { corrupt } from './office-file.ts';

/** Element names come without their prefix. Attribute values are still escaped. */
export interface XmlHandlers {
  open(name: string, attributes: () => Record<string, string>): void;
  close?(name: string): void;
  text?(text: string): void;
  /** True: the rest of the part is not needed. */
  done?(): boolean;
}

const chunkBytes = 1 << 20;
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

function localName(name: string): string {
  return name.slice(name.indexOf(':') + 1);
}

/** An empty part has no elements. */
export function readXml(part: Uint8Array, filename: string, { open, close, text, done }: XmlHandlers): void {
  if (!part.length) return;
  const parser = new Parser();
  let depth = 0;
  parser.on('openTag', (name, attributes) => {
    depth++;
    open(localName(name), attributes);
  });
  parser.on('closeTag', (name) => {
    depth--;
    close?.(localName(name));
  });
  if (text) parser.on('text', (raw) => text(unescapeXml(raw.replaceAll('\r\n', '\n')))).on('cdata', text);
  const decoder = new TextDecoder();
  try {
    for (let start = 0; start < part.length; start += chunkBytes) {
      parser.write(decoder.decode(part.subarray(start, start + chunkBytes), { stream: true }));
      if (done?.()) return;
    }
    parser.end();
  } catch (error) {
    throw error instanceof FailureError ? error : corrupt(filename, `its XML is not valid (${messageOf(error)})`);
  }
  if (depth) throw corrupt(filename, 'its XML ends early');
}
