import { createRequire } from 'node:module';
import { Defuddle } from 'defuddle/node';
import { parseHTML } from 'linkedom';

export type Article = {
  markdown: string;
  title: string | null;
  excerpt: string | null;
  byline: string | null;
  siteName: string | null;
};

/** The little of the DOM that is used here, since the project compiles without the browser's types. */
interface Element {
  localName: string;
  children: Element[];
  childNodes: Element[];
  innerHTML: string;
  ownerDocument: { createElement(name: string): Element };
  querySelectorAll(selector: string): Element[];
  getAttribute(name: string): string | null;
  setAttribute(name: string, value: string): void;
  append(...nodes: Element[]): void;
  replaceWith(node: Element | string): void;
  cloneNode(deep: boolean): Element;
  remove(): void;
}

interface Page {
  head: Element;
  body: Element;
}

/** Defuddle's converter alone. Its entry points for Node always extract first, which drops dates beside a heading. */
const { createMarkdownContent } = createRequire(createRequire(import.meta.url).resolve('defuddle'))(
  './markdown.js',
) as {
  createMarkdownContent(html: string, url: string): string;
};

/** Defuddle's search for the main content grows faster than the page, so a larger one is trimmed by its tags alone. */
const mostElementsToScore = 10_000;

/** The converter's time grows with the square of an element's children. */
const groupSize = 200;
const rowsPerTable = 2000;
const blocks = /^(p|div|h[1-6]|section|article|table|[uod]l|pre|blockquote|li)$/;

/** The whole of a document or a fragment, with nothing left out as clutter. Heavy: call it through `inThread`. */
export async function htmlToMarkdown(html: string): Promise<string> {
  return markdownOf(parsePage(html).body);
}

/** The main content of a web page, without menus and other clutter. Heavy: call it through `inThread`. */
export async function readArticle(html: string, url: string): Promise<Article> {
  // Defuddle deletes the joiner that emoji and Indic scripts need, so a noncharacter stands in for it.
  const page = parsePage(html.replace(/\u200d|&zwj;/g, '\ufdd0'));
  const large = page.body.querySelectorAll('*').length > mostElementsToScore;
  // With `useAsync`, Defuddle would ask other sites about the page.
  const found = await Defuddle(large ? parsePage(page.head.innerHTML) : page, url, { markdown: true, useAsync: false });
  const article: Article = {
    markdown: large ? markdownOf(trimmed(page.body, url)) : found.content.trim() || (await htmlToMarkdown(html)),
    title: found.title || null,
    excerpt: found.description || null,
    byline: found.author || null,
    siteName: found.site || null,
  };
  return JSON.parse(JSON.stringify(article).replaceAll('\ufdd0', '\u200d')) as Article;
}

/** HTML lets a page leave out its `html`, `head` and `body` tags, and linkedom does not supply them. */
function parsePage(html: string): Page {
  const inner = html.replace(/<(?:!doctype|\/?(?:html|head|body))(?:\s[^<>]*)?>/gi, '');
  const page: Page = parseHTML(`<html><head></head><body>${inner}</body></html>`).document;
  for (const element of page.body.children) {
    if (/^(title|meta|link|base)$/.test(element.localName)) page.head.append(element);
  }
  // An image written out in base64 would cost a model thousands of tokens and tell it nothing.
  for (const image of page.body.querySelectorAll('img[src^="data:"]'))
    image.replaceWith(image.getAttribute('alt') ?? '');
  return page;
}

function trimmed(body: Element, url: string): Element {
  const [main = body] = body.querySelectorAll('main');
  for (const element of main.querySelectorAll('nav, aside, footer, svg, [hidden]')) element.remove();
  for (const link of main.querySelectorAll('a[href]')) {
    link.setAttribute('href', URL.parse(link.getAttribute('href') ?? '', url)?.href ?? '');
  }
  return main;
}

function markdownOf(root: Element): string {
  for (const element of root.querySelectorAll('script, style, template')) element.remove();
  for (const element of [root, ...root.querySelectorAll('div, section, article, main, blockquote, ul, ol')])
    group(element);
  for (const table of root.querySelectorAll('table')) split(table);
  // The converter drops a heading that comes first, so a rule goes before it.
  return createMarkdownContent(`<hr>${root.innerHTML}`, '').replace(/^---\s*/, '');
}

/** Moves a long run of children into groups, each starting at a block, so that the text reads the same. */
function group(parent: Element): void {
  const nodes = parent.childNodes;
  if (nodes.length <= groupSize) return;
  const isList = /^[uo]l$/.test(parent.localName);
  const groups: Element[] = [];
  let number = Number(parent.getAttribute('start') ?? 1);
  let size = 0;
  for (const node of nodes) {
    if (groups.length === 0 || (size >= groupSize && blocks.test(node.localName))) {
      const next = parent.ownerDocument.createElement(isList ? parent.localName : 'div');
      if (isList) next.setAttribute('start', String(number));
      groups.push(next);
      size = 0;
    }
    groups.at(-1)?.append(node);
    size++;
    if (node.localName === 'li') number++;
  }
  const holder = isList ? parent.ownerDocument.createElement('div') : parent;
  holder.append(...groups);
  if (isList) parent.replaceWith(holder);
}

/** Makes a very long table several, each under its first row. */
function split(table: Element): void {
  const parts = table.children.flatMap((child) =>
    /^t(head|body|foot)$/.test(child.localName) ? child.children : [child],
  );
  const [header, ...rows] = parts.filter(({ localName }) => localName === 'tr');
  if (!header || rows.length <= rowsPerTable) return;
  const holder = table.ownerDocument.createElement('div');
  holder.append(...parts.filter(({ localName }) => localName === 'caption'));
  for (let start = 0; start < rows.length; start += rowsPerTable) {
    const next = table.ownerDocument.createElement('table');
    next.append(header.cloneNode(true), ...rows.slice(start, start + rowsPerTable));
    holder.append(next);
  }
  table.replaceWith(holder);
}
