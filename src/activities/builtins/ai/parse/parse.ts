import type * as definitions from '../../../../plan/builtins/ai/parse.ts';
import { FailureError } from '../../../../plan/failure.ts';
import type { FileInfo } from '../../../../plan/file.ts';
import type { Json, JsonObject } from '../../../../plan/json.ts';
import { type Source, sourceOf } from '../../../documents/source.ts';
import { Asking, type InputOf, type ToolContext } from '../../../tool-context.ts';
import type { Draft, ParsedPage } from './local-readers.ts';
import { readDocument } from './read-document.ts';
import { type Reading, readingOf, readingOfV2 } from './reading.ts';

const shownPages = 5;

/** Warns of pages that could not be read, and fails only if no page could. */
export async function parse(input: InputOf<typeof definitions.parse>, context: ToolContext): Promise<Json | Asking> {
  const reading = readingOf(input, context);
  const file = await context.files.read(input.input as Json);
  const source = sourceOf(file);
  const draft = await readDocument(source, reading, context);
  if (draft instanceof Asking) return draft;
  const problem = unreadPages(source, draft, reading);
  if (problem && draft.pages.every((page) => !page.text)) throw problem;
  if (problem) context.warn(problem.message);
  const wordless = draft.pages.filter((page) => page.status === 'no-text').map((page) => page.pageIndex);
  if (wordless.length)
    context.warn(`No words were found on these page indexes of ${file.filename}: ${wordless.join(', ')}.`);
  return { ...summary(file, source, draft), pages: draft.pages.map(pageText) };
}

export async function parseV2(
  input: InputOf<typeof definitions.parseV2>,
  context: ToolContext,
): Promise<Json | Asking> {
  const reading = readingOfV2(input, context);
  const file = await context.files.read(input.input as Json);
  const source = sourceOf(file);
  const draft = await readDocument(source, reading, context);
  if (draft instanceof Asking) return draft;
  const problem = unreadPages(source, draft, reading);
  if (problem && !input.advanced.allowPartial) throw problem;
  const pages = draft.pages.map((page) => ({
    ...pageText(page),
    status: page.status,
    warnings: page.warnings,
    provenance: {
      source: page.source,
      reason:
        page.source === 'native'
          ? "The file's own text comes first."
          : (page.warnings[0] ?? 'It is the first reader that applies.'),
      textFormat: reading.format,
      capabilities: page.source === 'vision' || ['docx', 'xlsx', 'html'].includes(source.kind) ? ['tables'] : [],
    },
  }));
  const unresolvedPageIndexes = draft.pages.filter(isUnresolved).map((page) => page.pageIndex);
  const completeness = { status: problem ? 'partial' : 'complete', unresolvedPageIndexes };
  return { ...summary(file, source, draft), pages, parserVersion: '2', completeness };
}

function pageText({ pageIndex, text, pageName }: ParsedPage): JsonObject {
  return { pageIndex, text, ...(pageName !== undefined && { pageName }) };
}

function summary({ filename, mimeType, size }: FileInfo, { kind }: Source, { pages, model }: Draft): JsonObject {
  const readers = new Set(pages.filter((page) => page.status !== 'blank').map((page) => page.source));
  const ownText = kind === 'docx' || kind === 'xlsx' ? 'office' : 'plaintext';
  return {
    text: pages
      .map((page) => page.text)
      .filter(Boolean)
      .join('\n\n'),
    document: { filename, mimeType, size },
    usage: { pageCount: pages.length },
    parserType: readers.has('vision') ? 'llm-vision' : readers.has('ocr') ? 'ocr' : ownText,
    processingStrategy: readers.size > 1 ? 'hybrid' : ([...readers][0] ?? 'native'),
    ...(model !== undefined && { model }),
  };
}

function isUnresolved(page: ParsedPage): boolean {
  return page.status === 'unresolved';
}

function unreadPages({ filename }: Source, { pages }: Draft, { readers }: Reading): FailureError | undefined {
  const unread = pages.filter(isUnresolved);
  if (!unread.length) return undefined;
  const sentences = [
    `${unread.length} of the ${pages.length} pages of ${filename} could not be read.`,
    ...unread
      .slice(0, shownPages)
      .flatMap(({ pageIndex, warnings }) => (warnings.length ? [`Page index ${pageIndex}:`, ...warnings] : [])),
    `The settings allow these readers: ${readers.join(', ') || 'none'}.`,
  ];
  return new FailureError('unreadable_page', sentences.join(' '));
}
