import type { parse, parseV2 } from '../../../../plan/builtins/ai/parse.ts';
import type { TextFormat } from '../../../documents/text-format.ts';
import type { InputOf, ToolContext } from '../../../tool-context.ts';
import { type ModelChoice, modelChoice } from '../model-choice.ts';
import type { ImageSettings } from '../page-images.ts';

export type Reader = 'native' | 'ocr' | 'vision';

export interface ModelPass extends ImageSettings {
  choice: ModelChoice;
  instructions: string | undefined;
  pagesPerBatch: number;
  maxConcurrency: number;
}

/** How a document is to be read: the settings of either parse step, in one form. */
export interface Reading {
  /** For PDFs and images, in the order tried. */
  readers: Reader[];
  format: TextFormat;
  spatial: boolean;
  languages: string[];
  vision: ModelPass;
  figures: ModelPass | undefined;
  cache: boolean;
}

const readersByMode = {
  native: ['native'],
  'native-or-ocr': ['native', 'ocr'],
  ocr: ['ocr'],
  vision: ['vision'],
} satisfies Record<string, Reader[]>;

export function readingOf(input: InputOf<typeof parse>, { config }: ToolContext): Reading {
  const {
    parseMode,
    nativeText = !parseMode,
    outputFormat,
    reasoningEffort,
    pagesPerBatch,
    maxConcurrency,
    imageQuality,
  } = input;
  const pass = (model: string | undefined, instructions: string | undefined): ModelPass => ({
    choice: modelChoice({ model, reasoningEffort }, config),
    instructions,
    pagesPerBatch,
    maxConcurrency,
    imageQuality,
    renderScale: input.pdfRenderScale,
  });
  const readers: Reader[] = parseMode ? readersByMode[parseMode] : ['ocr', 'vision'];
  return {
    readers: nativeText ? [...new Set<Reader>(['native', ...readers])] : readers,
    format: formatOf(outputFormat),
    spatial: outputFormat === 'layout',
    languages: input.languages ?? [],
    vision: pass(input.llmModel, input.prompt),
    figures: input.describeFigures ? pass(input.figureModel ?? input.llmModel, input.figureInstructions) : undefined,
    cache: input.cache,
  };
}

export function readingOfV2(input: InputOf<typeof parseV2>, { config }: ToolContext): Reading {
  const { policy, providers, output, enrichment, advanced } = input;
  const pass = (
    model: string | undefined,
    settings: { instructions?: string; reasoningEffort?: string },
  ): ModelPass => {
    const { pagesPerBatch, maxConcurrency, imageQuality, renderScale } = advanced.vision;
    const choice = modelChoice({ model, reasoningEffort: settings.reasoningEffort }, config);
    return { choice, instructions: settings.instructions, pagesPerBatch, maxConcurrency, imageQuality, renderScale };
  };
  const allowed: Reader[] = [
    ...(policy.native === 'skip' ? [] : (['native'] as const)),
    ...(policy.native === 'require' ? [] : policy.imageReading.order),
  ];
  const { figures } = enrichment;
  return {
    readers: output.require?.includes('tables') ? allowed.filter((reader) => reader === 'vision') : allowed,
    format: formatOf(output.textFormat),
    spatial: output.nativeWhitespace === 'spatial',
    languages: advanced.languages ?? [],
    vision: pass(providers.vision, advanced.vision),
    figures: figures.enabled ? pass(figures.provider ?? providers.vision, figures) : undefined,
    cache: advanced.cache,
  };
}

function formatOf(name: string): TextFormat {
  return name === 'markdown' || name === 'html' ? name : 'plain';
}
