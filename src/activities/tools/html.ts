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

/** Defuddle's converter alone. Its entry points for Node always extract first, which drops dates beside a heading. */
const { createMarkdownContent } = createRequire(createRequire(import.meta.url).resolve('defuddle'))(
  './markdown.js',
) as {
  createMarkdownContent(html: string, url: string): string;
};

/** The whole of a document or a fragment, with nothing left out as clutter. Heavy: call it through `inThread`. */
export async function htmlToMarkdown(html: string): Promise<string> {
  const { body } = documentOf(html);
  for (const element of body.querySelectorAll('script, style, template')) element.remove();
  // The converter drops a heading that comes first, so a rule goes before it.
  return createMarkdownContent(`<hr>${body.innerHTML}`, '').replace(/^---\s*/, '');
}

/** The main content of a web page, without menus and other clutter. Heavy: call it through `inThread`. */
export async function readArticle(html: string, url: string): Promise<Article> {
  // With `useAsync`, Defuddle would ask other sites about the page.
  const page = await Defuddle(documentOf(html), url, { markdown: true, useAsync: false });
  return {
    markdown: page.content.trim() || (await htmlToMarkdown(html)),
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
  // An image written out in base64 would cost a model thousands of tokens and tell it nothing.
  for (const image of document.querySelectorAll('img[src^="data:"]'))
    image.replaceWith(image.getAttribute('alt') ?? '');
  return document;
}
