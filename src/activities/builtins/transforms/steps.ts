import type { script as scriptStep } from '../../../plan/builtins/transforms/script.ts';
import { officeTypes } from '../../../plan/builtins/transforms/template.ts';
import type { Json, JsonObject } from '../../../plan/json.ts';
import { inThread } from '../../threads/pool.ts';
import type { InputOf, ToolContext } from '../../tool-context.ts';
import { runScript } from './script/run-script.ts';
import type { TableInput, TableResult } from './tables/read-table.ts';
import type { WorkbookInput, Written } from './tables/write-workbook.ts';
import type { Filled, TemplateInput } from './templates/template.ts';
import type { ChunkerInput } from './text/chunks.ts';
import type { RegexInput } from './text/regex-fields.ts';

const mimeTypes = { ...officeTypes, csv: 'text/csv' };

export async function script(input: InputOf<typeof scriptStep>, context: ToolContext): Promise<Json> {
  const { function: source, timeout: timeoutMs, memoryLimit: memoryBytes } = input;
  const args = input.inputs as JsonObject;
  return runScript({ source, name: 'script', args, timeoutMs, memoryBytes }, context);
}

export async function textChunker(input: ChunkerInput, context: ToolContext): Promise<Json> {
  return (await offload<{ output: Json }>('text/chunks', 'chunkText', [input], context)).output;
}

export async function regexExtract(input: RegexInput, context: ToolContext): Promise<Json> {
  return (await offload<{ output: Json }>('text/regex-fields', 'extractFields', [input], context)).output;
}

export async function template(input: TemplateInput, context: ToolContext): Promise<Json> {
  const { template: reference, ...settings } = input;
  const { bytes, filename } = await context.files.read(reference as Json);
  const filled = await offload<Filled>('templates/template', 'fillTemplate', [bytes, filename, settings], context);
  const { fileId } = await save(filled.bytes, input.outputFilename || filename, filled.kind, context);
  return { fileId };
}

export async function xlsxToJson(input: TableInput, context: ToolContext): Promise<Json> {
  const { input: reference, ...settings } = input;
  const { bytes, filename } = await context.files.read(reference as Json);
  const { json, csv } = await offload<TableResult>(
    'tables/read-table',
    'readTable',
    [bytes, filename, settings],
    context,
  );
  const output: JsonObject = JSON.parse(json);
  if (csv) output.fileId = (await save(csv, input.outputFilename || filename, 'csv', context)).fileId;
  return output;
}

export async function jsonToXlsx(input: WorkbookInput, context: ToolContext): Promise<Json> {
  const { bytes, sheets } = await offload<Written>('tables/write-workbook', 'writeWorkbook', [input], context);
  const { fileId, filename } = await save(bytes, input.filename, 'xlsx', context);
  return { fileId, filename, sheetCount: sheets.length, sheets };
}

/** Runs the work of a step on a thread, and records the warnings that it gives back. */
async function offload<T>(module: string, exportName: string, args: unknown[], context: ToolContext): Promise<T> {
  const path = `activities/builtins/transforms/${module}.js`;
  const options = { signal: context.signal, owner: context.runId };
  const result = await inThread<T & { warnings?: string[] }>(path, exportName, args, options);
  for (const warning of result.warnings ?? []) context.warn(warning);
  return result;
}

function save(
  bytes: Uint8Array,
  name: string,
  kind: keyof typeof mimeTypes,
  context: ToolContext,
): ReturnType<ToolContext['files']['write']> {
  // A name is often built from data, such as the invoice number 2027/014.
  const stem = name.replace(/\.(csv|tsv|txt|docx|xlsx|xlsm)$/i, '').replace(/[\\/:*?"<>|\p{Cc}]/gu, '_');
  return context.files.write({ filename: `${stem || 'output'}.${kind}`, mimeType: mimeTypes[kind], bytes });
}
