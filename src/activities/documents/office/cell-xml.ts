import { FailureError } from '../../../plan/failure.ts';
import { escapeXml } from './xml.ts';

const maxCellChars = 32_767;

/** XLSX writes a character that XML cannot hold as `_x000D_`. */
export function decodeCellText(text: string): string {
  if (!text.includes('_x')) return text;
  return text.replace(/_x([\dA-Fa-f]{4})_/g, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)));
}

/** A cell that holds a plain value, and so never a formula. `where` names it if its text is too long. */
export function cellXml(attributes: string, value: string | number | boolean, where: () => string): string {
  if (value === '') return `<c${attributes}/>`;
  if (typeof value === 'number') return `<c${attributes}><v>${value}</v></c>`;
  if (typeof value === 'boolean') return `<c${attributes} t="b"><v>${Number(value)}</v></c>`;
  const text = escapeXml(encodeCellText(value, where));
  return `<c${attributes} t="inlineStr"><is><t xml:space="preserve">${text}</t></is></c>`;
}

function encodeCellText(text: string, where: () => string): string {
  if (text.length > maxCellChars) {
    throw new FailureError(
      'invalid_input',
      `${where()} has ${text.length} characters, and a cell holds ${maxCellChars}.`,
    );
  }
  return text.replace(
    /_(?=x[\dA-Fa-f]{4}_)|(?![\t\n])[\p{Cc}\p{Cs}\ufffd-\uffff]/gu,
    (character) => `_x${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}_`,
  );
}
