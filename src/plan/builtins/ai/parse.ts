import { isTemplate } from '../../is-template.ts';
import { isObject, type Json, type JsonObject } from '../../json.ts';
import type { Builtin, SettingProblem } from '../definition.ts';
import { parseOutput, parseV2Output } from './parse-output.ts';
import { imageQuality, reasoningEffort, renderScale } from './settings.ts';

const timeoutMs = 1_800_000;

const input = { format: 'file', description: 'A text, HTML, PDF, DOCX, XLSX or image file.' } as const;
const ocrEngine = { type: 'string', description: 'The OCR engine. Only `tesseract` is available.' } as const;
const visionModel = { type: 'string', description: 'The vision model: an alias or `provider/id`.' } as const;
const instructions = { type: 'string', description: 'Further instructions for the vision model.' } as const;
const languages = {
  type: 'array',
  items: { type: 'string' },
  description: 'The languages for OCR and the vision model, such as `en` or `deu`. OCR reads English if absent.',
} as const;
const cache = {
  type: 'boolean',
  default: false,
  description: "Reuses an earlier run's result for the same bytes and settings.",
} as const;
const maxConcurrency = {
  type: 'integer',
  minimum: 1,
  maximum: 50,
  default: 3,
  description: 'The most vision requests at once.',
} as const;
const pagesPerBatch = {
  type: 'integer',
  minimum: 1,
  maximum: 50,
  default: 5,
  description: 'The most pages in one vision request.',
} as const;
const figures = {
  enabled: { type: 'boolean', default: false, description: "Adds a model's description of each figure to its page." },
  provider: { type: 'string', description: 'The model that describes figures. The vision model if absent.' },
  instructions: { type: 'string', description: 'What to say about each figure.' },
} as const;

export const parse = {
  name: 'ai.parse',
  description: 'Reads a document as text, page by page. `ai.parse-v2` also says how each page was read.',
  input: {
    type: 'object',
    required: ['input'],
    properties: {
      input,
      parseMode: {
        enum: ['ocr', 'vision', 'native', 'native-or-ocr'],
        description: "How PDFs and images are read. If absent: the file's own text, then OCR, then a vision model.",
      },
      nativeText: {
        type: 'boolean',
        description: "Whether a PDF's own text comes before OCR or vision. True if there is no `parseMode`.",
      },
      outputFormat: {
        enum: ['markdown', 'plain', 'djot', 'html', 'layout'],
        default: 'markdown',
        description: 'The format of the text. `layout` is plain text with columns lined up. `djot` is refused.',
      },
      ocrModel: ocrEngine,
      llmModel: visionModel,
      reasoningEffort,
      prompt: instructions,
      languages,
      maxConcurrency,
      pagesPerBatch,
      pdfRenderScale: { ...renderScale, default: 1 },
      imageQuality,
      describeFigures: figures.enabled,
      figureModel: figures.provider,
      figureInstructions: figures.instructions,
      cache,
    },
  },
  output: parseOutput,
  problems: (settings) => [...refuseDjot(settings, ['outputFormat']), ...refuseOcrEngine(settings, ['ocrModel'])],
  idempotent: true,
  asks: 'sometimes',
  timeoutMs,
} as const satisfies Builtin;

const group = { type: 'object', additionalProperties: false, default: {} } as const;

export const parseV2 = {
  name: 'ai.parse-v2',
  description: "Reads a document as text, page by page: the file's own text, then offline OCR, then a vision model.",
  input: {
    type: 'object',
    required: ['input'],
    additionalProperties: false,
    properties: {
      input,
      policy: {
        ...group,
        description: 'Which readers are tried on PDFs and images.',
        properties: {
          native: {
            enum: ['prefer', 'require', 'skip'],
            default: 'prefer',
            description: "Whether a PDF's own text is tried first, is the only reader, or is ignored.",
          },
          imageReading: {
            ...group,
            description: 'How pages with no text of their own are read.',
            properties: {
              order: {
                type: 'array',
                items: { enum: ['ocr', 'vision'] },
                uniqueItems: true,
                default: ['ocr', 'vision'],
                description: 'The readers to try. Each gets the pages that the one before could not read.',
              },
            },
          },
        },
      },
      providers: { ...group, description: 'Who reads images.', properties: { ocr: ocrEngine, vision: visionModel } },
      output: {
        ...group,
        description: 'The form of the text.',
        properties: {
          textFormat: {
            enum: ['markdown', 'plain', 'html', 'djot'],
            default: 'markdown',
            description: 'The format of the text. `djot` is refused.',
          },
          includeCellMetadata: { type: 'boolean', default: false, description: '`true` is refused.' },
          nativeWhitespace: {
            enum: ['reading-order', 'spatial'],
            default: 'reading-order',
            description: "`spatial` pads a PDF's own text so that columns line up as on the page.",
          },
          require: {
            type: 'array',
            items: { enum: ['wordCoordinates', 'tables'] },
            description: '`tables` leaves PDFs and images to the vision model. `wordCoordinates` is refused.',
          },
        },
      },
      enrichment: {
        ...group,
        description: 'What is added to the text.',
        properties: {
          figures: { ...group, description: 'Descriptions of figures.', properties: { ...figures, reasoningEffort } },
        },
      },
      advanced: {
        ...group,
        description: 'Further settings.',
        properties: {
          languages,
          allowPartial: {
            type: 'boolean',
            default: false,
            description: 'Lists unreadable pages under `completeness` instead of failing.',
          },
          cache,
          vision: {
            ...group,
            description: 'How pages go to the vision model.',
            properties: {
              maxConcurrency,
              pagesPerBatch,
              renderScale: { ...renderScale, default: 2 },
              imageQuality,
              instructions,
              reasoningEffort,
            },
          },
        },
      },
    },
  },
  output: parseV2Output,
  problems: parseV2Problems,
  idempotent: true,
  asks: 'sometimes',
  timeoutMs,
} as const satisfies Builtin;

function parseV2Problems(settings: JsonObject): SettingProblem[] {
  const required = ['output', 'require'];
  const order = ['policy', 'imageReading', 'order'];
  return [
    ...refuseDjot(settings, ['output', 'textFormat']),
    ...refuseOcrEngine(settings, ['providers', 'ocr']),
    ...refuse(
      settings,
      ['output', 'includeCellMetadata'],
      (value) => value === true,
      'cannot be true: no cell metadata is given',
    ),
    ...refuse(
      settings,
      required,
      (value) => Array.isArray(value) && value.includes('wordCoordinates'),
      'cannot hold wordCoordinates: no reader gives them',
    ),
    ...refuse(
      settings,
      order,
      (value) => Array.isArray(value) && !value.length && settingAt(settings, ['policy', 'native']) === 'skip',
      'cannot be empty when native is skip: no reader would be left',
    ),
  ];
}

function refuseDjot(settings: JsonObject, path: string[]): SettingProblem[] {
  return refuse(settings, path, (format) => format === 'djot', 'cannot be djot; use markdown, plain or html');
}

function refuseOcrEngine(settings: JsonObject, path: string[]): SettingProblem[] {
  const isHosted = (engine: Json): boolean => engine !== 'tesseract' && !isTemplate(engine);
  return refuse(settings, path, isHosted, 'names a hosted OCR model; remove it to use the offline engine, tesseract');
}

function refuse(settings: JsonObject, path: string[], test: (value: Json) => boolean, why: string): SettingProblem[] {
  const value = settingAt(settings, path);
  return value !== undefined && test(value) ? [{ path, message: `${path.join('.')} ${why}.` }] : [];
}

function settingAt(settings: JsonObject, path: string[]): Json | undefined {
  return path.reduce<Json | undefined>((value, key) => (isObject(value) ? value[key] : undefined), settings);
}
