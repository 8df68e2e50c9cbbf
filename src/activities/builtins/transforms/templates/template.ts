import type { template } from '../../../../plan/builtins/transforms/template.ts';
import { FailureError } from '../../../../plan/failure.ts';
import type { JsonObject } from '../../../../plan/json.ts';
import { checkOfficeFile } from '../../../documents/office/office-file.ts';
import { linksOf } from '../../../documents/office/workbook.ts';
import type { InputOf } from '../../../tool-context.ts';

export type TemplateInput = InputOf<typeof template>;

export interface Filled {
  bytes: Uint8Array;
  kind: 'docx' | 'xlsx';
  warnings: string[];
}

export async function fillTemplate(file: Uint8Array, filename: string, settings: TemplateInput): Promise<Filled> {
  const parts = checkOfficeFile(file, filename);
  const main = linksOf(parts, '', filename).find((link) => link.type === 'officeDocument')?.path ?? '';
  const kind = main.startsWith('word/') ? 'docx' : main.startsWith('xl/') ? 'xlsx' : undefined;
  // The result would need another extension than .docx or .xlsx to open.
  if (!kind || /macroEnabled[\w.]*main|template\.main/.test(String(parts.get('[Content_Types].xml')))) {
    throw new FailureError('unsupported_file', `${filename} is not a plain DOCX or XLSX file. Save it as one.`);
  }
  const data = settings.data as JsonObject;
  const missing = new Set<string>();
  const bytes =
    kind === 'docx'
      ? (await import('./fill-docx.ts')).fillDocx(file, filename, { ...settings, data }, missing)
      : (await import('./fill-xlsx.ts')).fillXlsx(parts, filename, data, missing);
  const warnings = missing.size ? [`The data has no value for ${[...missing].join(', ')} in ${filename}.`] : [];
  return { bytes, kind, warnings };
}
