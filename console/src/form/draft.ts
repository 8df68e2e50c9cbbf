import type { FileInfo } from '../../../src/plan/file.ts';
import { asText, isObject, type Json, own } from '../../../src/plan/json.ts';
import { post } from '../api.ts';
import type { Field } from './field.ts';

/** What has been typed or picked so far. A group's `parts` are in the order of its members. */
export interface Draft {
  key: number;
  text: string;
  files: File[];
  parts: Draft[];
}

let keys = 0;

export function draftOf(field: Field, value: Json | undefined = field.initial): Draft {
  const draft: Draft = { key: keys++, text: '', files: [], parts: [] };
  if (field.kind === 'group') {
    const parts = field.members.map(([name, member]) =>
      draftOf(member, isObject(value) ? own(value, name) : undefined),
    );
    return { ...draft, parts };
  }
  if (field.kind === 'list') {
    return { ...draft, parts: Array.isArray(value) ? value.map((item) => draftOf(field.item, item)) : [] };
  }
  if (value === undefined || value === null || field.kind === 'file') return draft;
  return { ...draft, text: ['choice', 'json', 'any'].includes(field.kind) ? JSON.stringify(value) : asText(value) };
}

/** Whether an optional part was left as it came. */
function isUntouched(draft: Draft, fresh: Draft): boolean {
  const { text, files, parts } = draft;
  if (text !== fresh.text || files.length || parts.length !== fresh.parts.length) return false;
  return parts.every((part, i) => isUntouched(part, fresh.parts[i] ?? part));
}

/** The value to send, with its files uploaded. Undefined for what was left empty. */
export async function valueOfDraft(field: Field, draft: Draft, label = 'The value'): Promise<Json | undefined> {
  const { text, files, parts } = draft;
  const isOptional = !field.required && field.initial === undefined;
  if (isOptional && isUntouched(draft, draftOf(field))) return undefined;
  switch (field.kind) {
    case 'group': {
      const entries = field.members.map(async ([name, member], i) => {
        const value = await valueOfDraft(member, parts[i] ?? draftOf(member), name);
        return value === undefined ? [] : [[name, value]];
      });
      return Object.fromEntries((await Promise.all(entries)).flat());
    }
    case 'list':
      return Promise.all(parts.map(async (part) => (await valueOfDraft(field.item, part, label)) ?? null));
    case 'file': {
      const uploaded = await Promise.all(files.map(upload));
      return field.multiple ? uploaded : uploaded[0];
    }
    case 'text':
      // Left out, a field that was cleared would get its default back.
      return text || (field.initial === undefined ? undefined : '');
    case 'date':
      return text || undefined;
    case 'number':
    case 'integer':
      return text ? Number(text) : undefined;
    default:
      try {
        return text.trim() ? JSON.parse(text) : undefined;
      } catch (error) {
        if (field.kind === 'any' && !/^\s*[[{]/.test(text)) return text;
        throw new Error(`${label} is not valid JSON: ${(error as Error).message}`);
      }
  }
}

async function upload(file: File): Promise<Json> {
  const form = new FormData();
  form.set('file', file);
  return { $fileId: (await post<FileInfo>('/files', form)).fileId };
}
