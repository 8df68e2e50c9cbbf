import { isObject, type Json, type JsonObject, own } from '../plan/json.ts';
import type { Plan } from '../plan/plan.ts';
import { Refusal } from '../plan/refusal.ts';
import { conform, describeProblems } from '../plan/schema.ts';
import { valueProblem } from '../plan/value-size.ts';
import type { Db } from './database.ts';
import { type DescribedFile, describeUpload, findFile, inlineFile, type NewFile, uploadsOwner } from './files.ts';

/** What a caller sends to open a turn. */
export interface Request {
  input?: Json;
  trigger?: string;
  files?: Record<string, NewFile | NewFile[]>;
  /** Fields given as text, each read as the type that the trigger declares. */
  fields?: Record<string, string>;
}

export interface CheckedRequest {
  trigger: string;
  input: Json;
  files: DescribedFile[];
}

export interface RequestTerms {
  plan: Plan;
  kind: 'New' | 'Continue' | 'Schedule';
  maxSize: number;
  /** Whose files the request may name, besides the uploads. */
  owner?: string;
}

function invalid(message: string): Refusal {
  return new Refusal('invalid_input', message);
}

/** Checks a request against its trigger, and turns the files in it into the form that the plan reads. */
export async function checkRequest(db: Db, request: Request, terms: RequestTerms): Promise<CheckedRequest> {
  const { plan, kind, maxSize } = terms;
  const fitting = plan.triggers.filter((trigger) => trigger.kind === kind);
  const trigger = fitting.find(({ name }) => name === (request.trigger ?? name));
  if (!fitting.length)
    throw invalid(
      `${plan.name} has no ${kind} trigger, so it takes no ${kind === 'Continue' ? 'further turn' : 'such start'}.`,
    );
  if (!trigger) {
    const names = fitting.map(({ name }) => name).join(', ');
    throw invalid(`${plan.name} has no ${kind} trigger ${JSON.stringify(request.trigger)}. It has: ${names}.`);
  }
  const schema = trigger.kind === 'Schedule' ? undefined : trigger.schema;
  const files = new RequestFiles(db, terms);
  const given = request.input === undefined ? {} : request.input;
  const tooDeep = valueProblem(given, Number.POSITIVE_INFINITY);
  if (tooDeep) throw invalid(`The input ${tooDeep}.`);
  const input = withFields(await files.resolve(given), request, schema, files);

  const tooLarge = valueProblem(input, maxSize);
  if (tooLarge) throw invalid(`The input ${tooLarge}.`);
  const { value, problems } = schema ? conform(schema, input) : { value: input, problems: [] };
  if (problems.length)
    throw new Refusal('invalid_input', `The input is not valid: ${describeProblems(problems)}.`, problems);
  return { trigger: trigger.name, input: value, files: files.found };
}

function withFields(input: Json, request: Request, schema: JsonObject | undefined, files: RequestFiles): Json {
  const typesOf = (field: string): Json[] => {
    const declared = isObject(schema?.properties) ? own(schema.properties, field) : undefined;
    return isObject(declared) ? [declared.type ?? []].flat() : [];
  };
  const added: [string, Json][] = [
    ...Object.entries(request.fields ?? {}).map(([field, text]): [string, Json] => [
      field,
      fromText(text, typesOf(field)),
    ]),
    ...Object.entries(request.files ?? {}).map(([field, uploads]): [string, Json] => {
      const references = [uploads].flat().map((file) => files.add(file));
      return [
        field,
        references.length === 1 && !typesOf(field).includes('array') ? (references[0] ?? null) : references,
      ];
    }),
  ];
  if (!added.length) return input;
  if (!isObject(input)) throw invalid('Fields and files can only be added to an input that is an object.');
  return { ...input, ...Object.fromEntries(added) };
}

function fromText(text: string, types: Json[]): Json {
  if (!types.length || types.includes('string')) return text;
  try {
    return JSON.parse(types.includes('boolean') ? text.toLowerCase() : text) as Json;
  } catch {
    // The schema's check then names the field and the type that it wants.
    return text;
  }
}

class RequestFiles {
  readonly found: DescribedFile[] = [];

  constructor(
    private readonly db: Db,
    private readonly terms: RequestTerms,
  ) {}

  add(file: NewFile): Json {
    const info = describeUpload(file);
    const clashes = this.found.some(
      (other) => other.info.filename === info.filename && other.info.fileId !== info.fileId,
    );
    const path = `input/${clashes ? `${this.found.length}/` : ''}${info.filename}`;
    this.found.push({ info, bytes: file.bytes, path });
    return this.terms.plan.fileForm === '$file' ? { $file: path } : { fileId: info.fileId, filename: info.filename };
  }

  /** Replaces each reference to a file with one to the run's own copy. */
  async resolve(value: Json): Promise<Json> {
    if (typeof value !== 'object' || value === null || !/"(\$inline|\$file|\$?fileId)":/.test(JSON.stringify(value)))
      return value;
    const file = await this.#fileAt(value);
    if (file) return this.add(file);
    const entries: [string, Json][] = [];
    for (const [key, part] of Object.entries(value)) entries.push([key, await this.resolve(part)]);
    return Array.isArray(value) ? entries.map(([, part]) => part) : Object.fromEntries(entries);
  }

  async #fileAt(value: Json): Promise<NewFile | undefined> {
    if (!isObject(value)) return undefined;
    if (value.$inline !== undefined) {
      const inline = inlineFile(value);
      if (!inline) throw invalid('A file given as $inline needs a filename and base64.');
      return inline;
    }
    const demanded = value.$fileId ?? value.$file;
    const name = demanded ?? value.fileId;
    if (typeof name !== 'string') return undefined;
    const { owner } = this.terms;
    const file =
      (owner === undefined ? undefined : await findFile(this.db, owner, name)) ??
      (await findFile(this.db, uploadsOwner, name));
    if (!file && demanded !== undefined) throw invalid(`There is no uploaded file ${JSON.stringify(name)}.`);
    return file;
  }
}
