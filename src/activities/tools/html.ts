import { Defuddle } from 'defuddle/node';
import { parseHTML } from 'linkedom';

export type Article = {
  markdown: string;
  title: string | null;
  excerpt: string | null;
  byline: string | null;
  siteName: string | null;
};

/** With `useAsync`, Defuddle would ask other sites about the page. */
const offline = { markdown: true, useAsync: false };

/** The whole of a document or a fragment, with nothing left out as clutter. Heavy: call it through `inThread`. */
export async function htmlToMarkdown(html: string, url?: string): Promise<string> {
  const { content } = await Defuddle(documentOf(html), url, {
    ...offline,
    contentSelector: 'body',
    standardize: false,
    removeExactSelectors: false,
    removePartialSelectors: false,
    removeHiddenElements: false,
    removeLowScoring: false,
    removeSmallImages: false,
    removeContentPatterns: false,
  });
  return content.trim();
}

/** The main content of a web page, without menus and other clutter. Heavy: call it through `inThread`. */
export async function readArticle(html: string, url: string): Promise<Article> {
  const page = await Defuddle(documentOf(html), url, offline);
  return {
    markdown: page.content.trim() || (await htmlToMarkdown(html, url)),
    title: page.title || null,
    excerpt: page.description || null,
    byline: page.author || null,
    siteName: page.site || null,
  };
}

/** HTML lets a page leave out its `html`, `head` and `body` tags, and linkedom does not supply them. */
function documentOf(html: string): ReturnType<typeof parseHTML>['document'] {
  const inner = html.replace(/<(?:!doctype|\/?(?:html|head|body))(?:\s[^<>]*)?>/gi, '');
  const { document } = parseHTML(`<html><head></head><body>${inner}</body></html>`);
  for (const element of document.querySelectorAll('body > title, body > meta, body > link, body > base')) {
    document.head.append(element);
  }
  return document;
}
