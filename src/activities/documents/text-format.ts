export type TextFormat = 'markdown' | 'plain' | 'html';

/** Plain text in a format. As Markdown it stays as it is, since escapes would only hinder a model or a regex. */
export function fromPlain(text: string, format: TextFormat, isSpatial = false): string {
  if (format !== 'html' || !text) return text;
  if (isSpatial) return `<pre>${escapeHtml(text)}</pre>`;
  const paragraphs = escapeHtml(text).split(/\n{2,}/);
  return paragraphs.map((paragraph) => `<p>${paragraph.replaceAll('\n', '<br>')}</p>`).join('\n');
}

/** Rows of one length as a table. Markdown needs a header, so there the first row is one. */
export function fromRows(rows: string[][], format: TextFormat): string {
  if (!rows.length) return '';
  switch (format) {
    case 'plain':
      return rows.map((row) => row.map((cell) => cell.replace(/[\t\r\n]+/g, ' ')).join('\t')).join('\n');
    case 'html': {
      const lines = rows.map((row) => `<tr>${row.map((cell) => `<td>${escapeHtml(cell)}</td>`).join('')}</tr>`);
      return `<table>\n${lines.join('\n')}\n</table>`;
    }
    case 'markdown': {
      const cells = rows.map((row) => row.map((cell) => cell.replaceAll('|', '\\|').replace(/\r?\n/g, '<br>')));
      cells.splice(
        1,
        0,
        (rows[0] ?? []).map(() => '---'),
      );
      return cells.map((row) => `| ${row.join(' | ')} |`).join('\n');
    }
  }
}

export function figure(description: string, format: TextFormat): string {
  return `<figure>${format === 'html' ? escapeHtml(description) : description}</figure>`;
}

function escapeHtml(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}
