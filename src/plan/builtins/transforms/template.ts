import type { Builtin } from '../definition.ts';

/** The media types of the files that it fills, by extension. */
export const officeTypes = {
  docx: 'application/vnd.openxmlformats-officedocument.wordprocessingml.document',
  xlsx: 'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet',
};
const stored = ['templateId', 'templateRevisionId'] as const;

export const template = {
  name: 'transform.template',
  description: 'Fills the `{placeholders}` of a DOCX or XLSX file with data, and writes the result as a new file.',
  input: {
    type: 'object',
    required: ['data'],
    properties: {
      template: {
        format: 'file',
        description: 'The .docx or .xlsx file: a path relative to the workflow file, or a file of the run.',
      },
      templateId: { description: 'Not supported: use `template`.' },
      templateRevisionId: { description: 'Not supported: use `template`.' },
      data: { type: 'object', description: 'The values that the placeholders name.' },
      outputFilename: { type: 'string', description: "The name of the new file. The template's if absent." },
      highlightNotFound: {
        type: 'boolean',
        default: true,
        description: 'DOCX only: highlights the text that stands in for a missing value.',
      },
      notFoundText: {
        type: 'string',
        default: 'NOT FOUND',
        description: 'DOCX only: what stands in for a missing or null value.',
      },
    },
  },
  output: {
    type: 'object',
    additionalProperties: false,
    properties: { fileId: { type: 'string', description: 'The new file.' } },
  },
  problems: (settings) => {
    const refused = stored
      .filter((key) => settings[key] !== undefined)
      .map((key) => ({
        path: [key],
        message: `${key} names a template stored at Eigenpal. Save it beside the workflow and give its path as template.`,
      }));
    if (refused.length || settings.template !== undefined) return refused;
    return [{ path: [], message: 'template is required: the path of a .docx or .xlsx file.' }];
  },
  idempotent: true,
} as const satisfies Builtin;
