import type { Json, JsonObject } from '../../../plan/json.ts';
import { Asking, type ToolContext } from '../../tool-context.ts';
import { type ModelSettings, modelChoice } from './model-choice.ts';
import { type Confidence, charsPerToken, confidenceSchema, fence, repliesOf } from './prompt.ts';

export type Page = { pageIndex: number; text: string; pageName?: string };

export interface PageSettings extends ModelSettings {
  input: { pages: Page[] };
  windowTokenBudget: number;
}

/** Where a model says that a section or a document begins. */
export type Start = { pageIndex: number; heading: string; confidence: Confidence; notes: string };

export const startSchema: JsonObject = {
  pageIndex: { type: 'integer' },
  heading: { type: 'string', description: 'Its opening words, copied from the page.' },
  confidence: confidenceSchema,
  notes: { type: 'string', description: 'The evidence, in one sentence.' },
};

const fenceChars = 40;
const contextChars = 500;

export function pagesOf({ input }: PageSettings): Page[] {
  return input.pages.toSorted((a, b) => a.pageIndex - b.pageIndex);
}

function windowsOf(settings: PageSettings): Page[][] {
  const windows: Page[][] = [];
  let room = -1;
  for (const page of pagesOf(settings)) {
    const size = page.text.length + fenceChars;
    if (size > room) {
      windows.push([]);
      room = settings.windowTokenBudget * charsPerToken;
    }
    windows.at(-1)?.push(page);
    room -= size;
  }
  return windows;
}

/** One request for each window of pages. Each sees how the page before it ends, to tell a start from a continuation. */
export function askWindows(
  settings: PageSettings,
  context: ToolContext,
  instructions: string,
  schema: JsonObject,
): Asking {
  const choice = modelChoice(settings, context.config);
  const asks = windowsOf(settings).map((window, index, windows) => {
    const before = windows[index - 1]?.at(-1);
    const lead = before
      ? ['For context only, the end of the page before:', fence('data', before.text.slice(-contextChars))]
      : [];
    const pages = window.map((page) => fence('document', page.text, `pageIndex="${page.pageIndex}"`));
    return { ...choice, instructions, prompt: [...lead, ...pages].join('\n\n'), schema };
  });
  return new Asking(asks, null);
}

/** The marks listed under `key` in all replies, in page order, without those for a page that their request lacked. */
export function marksOf<Mark extends { pageIndex: number }>(
  settings: PageSettings,
  context: ToolContext,
  key: string,
): Mark[] {
  const windows = windowsOf(settings);
  const marks = repliesOf<Record<string, Mark[]>>(context).flatMap((reply, index) => {
    const shown = new Set(windows[index]?.map((page) => page.pageIndex));
    return (reply[key] ?? []).filter(({ pageIndex }) => {
      if (!shown.has(pageIndex))
        context.warn(`The model marked page index ${pageIndex}, which it was not shown; the mark is ignored.`);
      return shown.has(pageIndex);
    });
  });
  return marks.sort((a, b) => a.pageIndex - b.pageIndex);
}

export type Part = { page_range: number[]; confidence: Confidence; notes: string; [key: string]: Json };

/** The pages from `start` to `last`. `anchors` are those that the model marked. */
export function partOf(all: Page[], start: Start, last: number, anchors: number[]): Part {
  const pages = all
    .filter(({ pageIndex }) => pageIndex >= start.pageIndex && pageIndex <= last)
    .map(({ pageIndex, text, pageName }) => ({
      pageIndex,
      text,
      ...(pageName !== undefined && { pageName }),
      source: anchors.includes(pageIndex) ? 'anchored' : 'inferred',
    }));
  const indexes = (source: string): number[] =>
    pages.filter((page) => page.source === source).map((page) => page.pageIndex);
  return {
    page_range: [start.pageIndex, pages.at(-1)?.pageIndex ?? start.pageIndex],
    confidence: start.confidence,
    notes: start.notes,
    ...(start.heading && { evidence: { start_heading_text: start.heading, start_page: start.pageIndex } }),
    text: pages.map((page) => page.text).join('\n\n'),
    pages,
    pages_anchored: indexes('anchored'),
    pages_inferred: indexes('inferred'),
  };
}
