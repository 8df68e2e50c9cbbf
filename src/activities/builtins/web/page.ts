import type * as web from '../../../plan/builtins/web/index.ts';
import { FailureError } from '../../../plan/failure.ts';
import { onThread } from '../../documents/on-thread.ts';
import { inThread } from '../../threads/pool.ts';
import type { BuiltinFunction, InputOf, ToolContext } from '../../tool-context.ts';
import type { Article } from '../../tools/html.ts';
import { decodeBody, isHtml, isPdf, isText, mediaTypeOf } from '../../tools/http-body.ts';
import { sendHttp } from '../../tools/http-client.ts';
import { redact } from '../../tools/secrets.ts';
import { shownUrl } from '../../tools/shown-url.ts';
import { withTimeLimit } from './time-limit.ts';

const accept = 'text/html, application/xhtml+xml, text/markdown, text/plain;q=0.9, application/pdf;q=0.9, */*;q=0.5';
const untitled = { title: null, excerpt: null, byline: null, siteName: null };

export const fetchPage: BuiltinFunction<InputOf<typeof web.fetchPage>> = async ({ url }, context) => {
  const { title, markdown } = await readPage(url, context);
  if (!markdown.trim()) {
    const message = `${shownUrl(new URL(url), context.config)} has no text. It may need JavaScript, which is not run.`;
    throw new FailureError('unreadable_page', message);
  }
  return title && !markdown.startsWith(`# ${title}`) ? `# ${title}\n\n${markdown}` : markdown;
};

export const readWebsite: BuiltinFunction<InputOf<typeof web.websiteReader>> = async (
  { url, timeout, encoding },
  context,
) => {
  const page = await withTimeLimit({ url, timeout }, context, (limited) =>
    readPage(url, limited, encoding === 'auto' ? undefined : encoding),
  );
  return { ...page, length: page.markdown.length };
};

async function readPage(address: string, context: ToolContext, encoding?: string): Promise<Article & { url: string }> {
  const { config, signal } = context;
  const response = await sendHttp({ url: address, method: 'GET', accept }, context);
  const url = Object.assign(new URL(response.url), { username: '', password: '' }).href;
  const type = mediaTypeOf(response);
  const unreadable = (why: string): FailureError =>
    new FailureError('unreadable_page', `${shownUrl(response.url, config)} ${why}.`);

  if (isPdf(response) || type === 'application/pdf') {
    const pages = await onThread<string[]>(context, 'pdf', 'readPdfText', new Uint8Array(response.bytes));
    const markdown = pages.join('\n\n').trim();
    if (!markdown) throw unreadable('is a PDF with no text in it, such as a scan');
    return { ...untitled, markdown, url };
  }
  if (!isText(response)) throw unreadable(`is ${type || 'binary data'}; only HTML, text, JSON and PDF can be read`);

  // Conversion may shorten or rewrite an echoed secret, after which it could not be found.
  const text = redact(config, decodeBody(response, encoding).text);
  const isPage = type ? isHtml(type) : /^\s*<(!doctype html|html)/i.test(text);
  if (!isPage) return { ...untitled, markdown: text, url };
  return {
    ...(await inThread<Article>('activities/tools/html.js', 'readArticle', [text, url], {
      signal,
      owner: context.runId,
    })),
    url,
  };
}
