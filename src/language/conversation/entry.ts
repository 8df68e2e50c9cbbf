import { closest, suggest } from '../../plan/suggest.ts';
import { checkSchema } from '../check-schema.ts';
import type { Diagnostics } from '../diagnostics.ts';
import type { YamlNode } from '../yaml-node.ts';
import type { EntrySchema } from './field-schemas.ts';
import { entrySchema } from './file-schema.ts';

/** A list entry, written `- <Kind>: <name>`, whose keys have been checked. */
export interface Entry<Kind extends string = string> {
  kind: Kind;
  name: string | undefined;
  /** The value of the kind's key. */
  head: YamlNode;
  node: YamlNode;
}

export interface EntryList<Kind extends string> {
  /** Such as `step`. */
  noun: string;
  schemas: Record<Kind, EntrySchema>;
  named?: boolean;
  /** Keys that the caller checks, even on a kind that does not list them. */
  except?: string[];
}

const namePattern = /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_-]{0,63}$/u;

export function checkName(node: YamlNode, diagnostics: Diagnostics): void {
  if (node.text === undefined || (namePattern.test(node.text) && node.text !== '__proto__')) return;
  const message = `${JSON.stringify(node.text.slice(0, 80))} cannot be a name.`;
  diagnostics.error(node, 'invalid_name', message, 'Use up to 64 letters, digits, _ and -.');
}

/** A misspelt kind is reported and then read as the kind that was meant, so that its keys are checked too. */
export function readEntry<Kind extends string>(
  node: YamlNode,
  { noun, schemas, named, except = [] }: EntryList<Kind>,
  diagnostics: Diagnostics,
): Entry<Kind> | undefined {
  const kinds = Object.keys(schemas) as Kind[];
  const keys = node.text === undefined ? node.entries.map(([key]) => key) : [node.text];
  const written = keys.find((key) => Object.hasOwn(schemas, key)) ?? keys[0];
  if (written === undefined) {
    const fix = node.items.length ? 'Remove the extra "- ".' : `Write it as "${kinds[0]}: <name>".`;
    diagnostics.error(node, 'wrong_type', `This must be one ${noun}: a map that starts with its kind.`, fix);
    return undefined;
  }
  const head = node.get(written) ?? node;
  const kind = kinds.find((one) => one === written) ?? (closest(written, kinds) as Kind | undefined);
  if (kind !== written) {
    const fix = kinds.length > 1 ? suggest(written, kinds) : `Start the entry with "${kinds[0]}: <name>".`;
    diagnostics.error(head.key, 'unknown_kind', `${written.slice(0, 80)} is not a kind of ${noun}.`, fix);
  }
  if (!kind) return undefined;
  if (head.map) {
    const fix = `Write "${kind}: <name>", and put its keys below ${kind}, at the same indentation.`;
    diagnostics.error(head.key, 'wrong_type', `The value of ${kind} is its name, but this is a map.`, fix);
    return undefined;
  }

  const schema = schemas[kind];
  if (head === node) {
    for (const key of schema.required ?? [])
      diagnostics.error(node, 'missing_key', `${kind} needs ${key}.`, `Write "${kind}:" and add ${key} below it.`);
  } else {
    const unlisted = except.filter((key) => !Object.hasOwn(schema.fields, key));
    checkSchema(node, entrySchema(written, schema), { diagnostics, label: kind, except: unlisted });
    checkExclusive(node, schema, diagnostics);
    checkName(head, diagnostics);
  }
  const name = head === node ? undefined : head.text;
  if (named && (head === node || head.value === null)) {
    diagnostics.error(head.key, 'missing_name', `This ${noun} needs a name.`, `Write "${kind}: <name>".`);
  }
  return { kind, name, head, node };
}

/** Reads a list in which no two entries have one name. An entry with no name goes by its kind. */
export function readEntries<Kind extends string>(
  list: YamlNode | undefined,
  spec: EntryList<Kind>,
  diagnostics: Diagnostics,
): (Entry<Kind> & { name: string })[] {
  const seen = new Map<string, YamlNode>();
  return (list?.items ?? []).flatMap((item) => {
    const entry = readEntry(item, spec, diagnostics);
    if (!entry) return [];
    const name = entry.name ?? entry.kind;
    claimName(seen, { name, noun: spec.noun, node: entry.head }, diagnostics);
    return [{ ...entry, name }];
  });
}

export function claimName(
  seen: Map<string, YamlNode>,
  { name, noun, node }: { name: string; noun: string; node: YamlNode },
  diagnostics: Diagnostics,
): void {
  const first = seen.get(name);
  if (!first) seen.set(name, node);
  else {
    const message = `The ${noun} on line ${diagnostics.locate(first).line} is already named ${name}.`;
    diagnostics.error(node, 'duplicate_name', message, 'Rename one of them.');
  }
}

function checkExclusive(node: YamlNode, { exclusive = [] }: EntrySchema, diagnostics: Diagnostics): void {
  for (const group of exclusive) {
    const [first, second] = node.entries.filter(([key]) => group.includes(key));
    if (!first || !second) continue;
    diagnostics.error(
      second[1].key,
      'conflicting_keys',
      `${second[0]} cannot be used together with ${first[0]}.`,
      'Keep one of them.',
    );
  }
}
