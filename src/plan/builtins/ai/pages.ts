import type { Json, JsonObject } from '../../json.ts';
import type { Builtin } from '../definition.ts';
import { confidence, label, modelSettings, namesOf, prompt, repeatedNames } from './settings.ts';

const pageSettings = {
  input: {
    type: 'object',
    description: 'The output of a parse step, or a part that `ai.split` or `ai.segment` gave.',
    required: ['pages'],
    properties: {
      pages: {
        type: 'array',
        minItems: 1,
        description: 'The pages, in order.',
        items: {
          type: 'object',
          required: ['pageIndex', 'text'],
          properties: {
            pageIndex: { type: 'integer', minimum: 0, description: 'Counts from 0.' },
            text: { type: 'string', description: "The page's text." },
            pageName: { type: 'string', description: "A sheet's name." },
          },
        },
      },
    },
  },
  windowTokenBudget: {
    type: 'integer',
    minimum: 1,
    default: 20_000,
    description: 'About how many tokens of pages go in one request. A longer page goes alone.',
  },
  ...modelSettings,
} as const;

const rules = { type: 'string', description: 'Further rules for the model.' } as const;
const indexes = { type: 'array', items: { type: 'integer' } } as const;
const page_range = { ...indexes, description: 'The first and the last page.' } as const;
const notes = { type: 'string', description: "The model's remarks." } as const;

const part = {
  page_range,
  confidence,
  notes,
  evidence: {
    type: 'object',
    description: 'What marks the start.',
    properties: {
      start_heading_text: { type: 'string', description: 'The opening words, as the model quoted them.' },
      start_page: { type: 'integer', description: 'The page that they are on.' },
    },
  },
  text: { type: 'string', description: 'The text of its pages.' },
  pages: {
    type: 'array',
    description: 'Its pages.',
    items: {
      type: 'object',
      properties: {
        ...pageSettings.input.properties.pages.items.properties,
        source: { enum: ['anchored', 'inferred'], description: 'Whether the model marked it or it was filled in.' },
      },
    },
  },
  pages_anchored: { ...indexes, description: 'The pages that the model marked.' },
  pages_inferred: { ...indexes, description: 'The pages that were filled in.' },
} as const;

/** An object with a key for each label, or any key while templates hide the labels. */
function keyedBy(labels: Json | undefined, value: object): JsonObject {
  const names = namesOf(labels);
  const schema = value as JsonObject;
  if (!names) return { type: 'object', additionalProperties: schema };
  return { type: 'object', properties: Object.fromEntries(names.map((name) => [name, schema])) };
}

function withProperty(output: { properties: object }, key: string, schema: JsonObject): JsonObject {
  return { type: 'object', properties: { ...output.properties, [key]: schema } };
}

const labelledPages = {
  type: 'object',
  properties: {
    pages: {
      type: 'array',
      description: 'Every page with its labels.',
      items: {
        type: 'object',
        properties: {
          pageIndex: { type: 'integer', description: 'Counts from 0.' },
          labels: { type: 'array', items: { type: 'string' }, description: 'The labels that apply; may be empty.' },
        },
      },
    },
    byLabel: { type: 'object', additionalProperties: indexes, description: 'Every label, to its page indexes.' },
  },
} as const;

export const classifyPages = {
  name: 'ai.classify-pages',
  description: 'Gives each page of a parsed document the labels that apply to it.',
  input: {
    type: 'object',
    required: ['input', 'labels'],
    properties: {
      ...pageSettings,
      labels: {
        type: 'array',
        minItems: 1,
        items: { anyOf: [{ type: 'string', minLength: 1 }, label] },
        description: 'The labels: names, or `{ name, description }`.',
      },
      prompt,
    },
  },
  output: labelledPages,
  outputFor: (settings) => withProperty(labelledPages, 'byLabel', keyedBy(settings.labels, indexes)),
  problems: (settings) => repeatedNames(settings, 'labels'),
  idempotent: true,
  asks: 'always',
} as const satisfies Builtin;

const section = {
  type: 'object',
  properties: {
    name: { type: 'string', description: "The section's name." },
    ...part,
    end_evidence: {
      type: 'object',
      description: 'What marks the end, if the model saw it.',
      properties: {
        end_page: { type: 'integer', description: 'The last page.' },
        confidence,
        notes,
      },
    },
  },
} as const;

const sections = {
  type: 'object',
  properties: {
    splits: { type: 'array', items: section, description: 'The sections that were found, in page order.' },
    sections: { type: 'object', additionalProperties: section, description: 'The same by name; of several, the last.' },
  },
} as const;

export const split = {
  name: 'ai.split',
  description: 'Finds named sections in a parsed document. Pages outside them are dropped.',
  input: {
    type: 'object',
    required: ['input', 'sections'],
    properties: {
      ...pageSettings,
      sections: {
        type: 'array',
        minItems: 1,
        description: 'The sections to find.',
        items: {
          type: 'object',
          required: ['name', 'description'],
          properties: {
            ...label.properties,
            required: { type: 'boolean', description: 'Warns if the section is not found.' },
            endHints: { type: 'array', items: { type: 'string' }, description: 'What shows that it has ended.' },
          },
        },
      },
      rules,
    },
  },
  output: sections,
  outputFor: (settings) => withProperty(sections, 'sections', keyedBy(settings.sections, section)),
  problems: (settings) => repeatedNames(settings, 'sections'),
  idempotent: true,
  asks: 'always',
} as const satisfies Builtin;

const place = {
  index: { type: 'integer', description: "The document's place in the bundle, from 0." },
  type: { type: 'string', description: "Its type's name, or `unknown`." },
} as const;

export const segment = {
  name: 'ai.segment',
  description: 'Cuts a parsed bundle into its documents and gives each a type. Every page is in exactly one.',
  input: {
    type: 'object',
    required: ['input', 'documentTypes'],
    properties: {
      ...pageSettings,
      documentTypes: { type: 'array', minItems: 1, items: label, description: 'The types that may occur.' },
      rules,
    },
  },
  output: {
    type: 'object',
    properties: {
      documents: {
        type: 'array',
        description: 'The documents, in page order.',
        items: { type: 'object', properties: { ...place, ...part } },
      },
      summary: {
        type: 'object',
        description: 'Counts, and the documents that a person should look at.',
        properties: {
          total: { type: 'integer', description: 'All documents.' },
          labelled: { type: 'integer', description: 'Those of a listed type.' },
          unlabelled: { type: 'integer', description: 'Those of the type `unknown`.' },
          lowConfidence: { type: 'integer', description: 'Those with low confidence.' },
          byType: { type: 'object', additionalProperties: { type: 'integer' }, description: 'The count of each type.' },
          needsReview: {
            type: 'array',
            description: 'The documents that are unlabelled or have low confidence.',
            items: {
              type: 'object',
              properties: {
                ...place,
                page_range,
                reason: { enum: ['unlabelled', 'low_confidence'], description: 'Why it is listed.' },
                notes,
              },
            },
          },
        },
      },
    },
  },
  problems: (settings) => repeatedNames(settings, 'documentTypes'),
  idempotent: true,
  asks: 'always',
} as const satisfies Builtin;
