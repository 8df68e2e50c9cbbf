import { DOMParser } from 'linkedom';
import type { TextFormat } from './text-format.ts';

interface HtmlNode {
  nodeName: string;
  textContent: string | null;
  childNodes: Iterable<HtmlNode>;
}

const unseen = /^(SCRIPT|STYLE|TITLE|TEMPLATE|#comment)$/;
const paragraph = /^(P|H[1-6]|TABLE|[UOD]L|BLOCKQUOTE|HR)$/;
const line = /^(BR|DIV|LI|D[TD]|CAPTION|SECTION|ARTICLE|HEADER|FOOTER|MAIN|NAV|ASIDE|ADDRESS|FIGCAPTION|FORM)$/;

export async function fromHtml(html: string, format: TextFormat): Promise<string> {
  if (format === 'html') return html;
  return format === 'markdown' ? (await import('../tools/html.ts')).htmlToMarkdown(html) : plainTextOf(html);
}

function plainTextOf(html: string): string {
  let text = '';
  let gap = '';
  const write = (words: string): void => {
    if (words) [text, gap] = [text + (text && gap) + words, ''];
  };
  const separate = (wanted: string): void => {
    if (wanted.length > gap.length || (gap === ' ' && wanted)) gap = wanted;
  };
  const visit = (node: HtmlNode): void => {
    const name = node.nodeName;
    const around = paragraph.test(name) || name === 'PRE' ? '\n\n' : line.test(name) || name === 'TR' ? '\n' : '';
    separate(around);
    if (name === 'PRE') write(node.textContent ?? '');
    else if (name === 'TR') write(cellsOf(node).join('\t'));
    else if (name === '#text') {
      for (const part of (node.textContent ?? '').split(/(\s+)/)) /^\s/.test(part) ? separate(' ') : write(part);
    } else if (!unseen.test(name)) for (const child of node.childNodes) visit(child);
    separate(around);
  };
  visit(new DOMParser().parseFromString(`<div>${html}</div>`, 'text/html'));
  return text;
}

function cellsOf(row: HtmlNode): string[] {
  const wordsOf = (node: HtmlNode): string => {
    if (node.nodeName === '#text') return node.textContent ?? '';
    const inner = unseen.test(node.nodeName) ? '' : [...node.childNodes].map(wordsOf).join('');
    return paragraph.test(node.nodeName) || line.test(node.nodeName) || isCell(node) ? ` ${inner} ` : inner;
  };
  return [...row.childNodes].filter(isCell).map((cell) => wordsOf(cell).replace(/\s+/g, ' ').trim());
}

function isCell(node: HtmlNode): boolean {
  return node.nodeName === 'TD' || node.nodeName === 'TH';
}
