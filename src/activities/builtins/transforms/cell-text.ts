import { FailureError } from '../../../plan/failure.ts';

const maxCellChars = 32_767;

/** XLSX writes a character that XML cannot hold as `_x000D_`. */
export function decodeCellText(text: string): string {
  if (!text.includes('_x')) return text;
  return text.replace(/_x([\dA-Fa-f]{4})_/g, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)));
}

/** `where` names the cell if the text is too long for one. */
export function encodeCellText(text: string, where: () => string): string {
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
