import type { FastifyRequest } from 'fastify';
import { maxFileSize } from '../client/connect.ts';
import type { Upload } from '../client/stepwell.ts';
import { messageOf } from '../plan/failure.ts';
import { isObject, type JsonObject } from '../plan/json.ts';
import { HttpRefusal } from './problems.ts';
import { parseJson } from './validation.ts';

const largestForm = 256 * 1024 * 1024;
export const formLimits = { fileSize: maxFileSize, parts: 1000 };

export interface Form {
  files: Map<string, Upload[]>;
  texts: Map<string, string>;
}

const filesByRequest = new WeakMap<FastifyRequest, Record<string, Upload[]>>();

export async function readForm(request: FastifyRequest): Promise<Form> {
  if (!request.isMultipart()) throw new HttpRefusal(415, 'Send the file as multipart/form-data.');
  const form: Form = { files: new Map(), texts: new Map() };
  let size = 0;
  const count = (bytes: number): void => {
    size += bytes;
    if (size > largestForm) throw new HttpRefusal(413, `The form is larger than the limit of ${largestForm} bytes.`);
  };
  if (Number(request.headers['content-length']) > largestForm) count(Number.POSITIVE_INFINITY);
  try {
    for await (const part of request.parts()) {
      const name = part.fieldname;
      if (part.type === 'file') {
        const bytes = await part.toBuffer();
        count(bytes.length);
        // What a browser sends for a file field that was left empty.
        if (!part.filename && !bytes.length) continue;
        // A part that states no type is reported as plain text; its filename knows better.
        const mimeType = part.mimetype === 'text/plain' ? undefined : part.mimetype;
        form.files.set(name, [...(form.files.get(name) ?? []), { filename: part.filename || name, mimeType, bytes }]);
      } else {
        if (part.valueTruncated) throw new HttpRefusal(413, `The field ${name} is too large.`);
        if (form.texts.has(name)) throw new HttpRefusal(400, `The form has ${name} twice. Give a list as JSON.`);
        const text = typeof part.value === 'string' ? part.value : JSON.stringify(part.value);
        count(text.length);
        form.texts.set(name, text);
      }
    }
  } catch (error) {
    if (error instanceof HttpRefusal) throw error;
    if (Object(error).statusCode !== 413) throw new HttpRefusal(400, `The form cannot be read: ${messageOf(error)}.`);
    throw new HttpRefusal(413, `A form holds up to ${formLimits.parts} parts, of up to ${maxFileSize} bytes each.`);
  }
  return form;
}

/**
 * Turns a multipart request for a turn into its JSON body, which is then checked like any other. The part `_json` holds
 * that body; `input`, `trigger` and `start` are its fields; any other part is a field of the input.
 */
export async function formAsBody(request: FastifyRequest): Promise<void> {
  if (!request.isMultipart()) return;
  const { files, texts } = await readForm(request);
  const { _json = '{}', input, trigger, start, ...fields } = Object.fromEntries(texts);
  const whole = parseJson('The part _json', _json);
  if (!isObject(whole)) throw new HttpRefusal(400, 'The part _json must be an object.');
  request.body = {
    ...whole,
    ...(input !== undefined && { input: parseJson('The part input', input) }),
    ...(trigger !== undefined && { trigger }),
    ...(start !== undefined && { start: parseJson('The part start', start) }),
    ...(Object.keys(fields).length && { fields: { ...(isObject(whole.fields) && whole.fields), ...fields } }),
  } as JsonObject;
  filesByRequest.set(request, Object.fromEntries(files));
}

/** The files that `formAsBody` found, by the input field that they go in. */
export function filesOf(request: FastifyRequest): Record<string, Upload[]> | undefined {
  return filesByRequest.get(request);
}
