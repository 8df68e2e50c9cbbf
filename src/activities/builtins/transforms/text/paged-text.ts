import type { FromSchema } from 'json-schema-to-ts';
import type { sourceText } from '../../../../plan/builtins/transforms/source-text.ts';

/** A text, and where its pages start. */
export class PagedText {
  readonly text: string;
  private readonly pages: { pageIndex: number; start: number }[] = [];

  constructor(source: FromSchema<typeof sourceText>) {
    const { text, pages = [] } = typeof source === 'string' ? { text: source } : source;
    const located = text !== undefined && this.locate(text, pages);
    this.text = located ? text : pages.map((page) => page.text).join('\n\n');
    if (!located) this.locate(this.text, pages);
  }

  /** The indexes of the pages from one offset up to another. None for plain text. */
  pagesOf(start: number, end: number): number[] {
    const pages = this.pages.slice(this.positionOf(start), this.positionOf(Math.max(start, end - 1)) + 1);
    return pages.map((page) => page.pageIndex);
  }

  /** False if the text does not hold the pages in order. */
  private locate(text: string, pages: { pageIndex?: number; text: string }[]): boolean {
    this.pages.length = 0;
    let from = 0;
    for (const [position, page] of pages.entries()) {
      const body = page.text.trim();
      const start = text.indexOf(body, from);
      if (start < 0) return false;
      if (body) this.pages.push({ pageIndex: page.pageIndex ?? position, start });
      from = start + body.length;
    }
    return true;
  }

  private positionOf(offset: number): number {
    let low = 0;
    let high = this.pages.length - 1;
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if ((this.pages[middle]?.start ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    return low;
  }
}
