import { createHash } from 'node:crypto';
import type { Ask } from '../../../../plan/ask.ts';
import { FailureError } from '../../../../plan/failure.ts';
import type { Source } from '../../../documents/source.ts';
import { Asking, type ToolContext } from '../../../tool-context.ts';
import { type Draft, firstDraft, type ParsedPage, readByOcr } from './local-readers.ts';
import { askFigures, askTranscripts, takeFigures, takeTranscripts } from './model-readers.ts';
import type { ModelPass, Reading } from './reading.ts';

/** While a model is asked, the draft waits in a scratch file. */
type State = { draft: string; pass: 'vision' | 'figures' };

/** Takes the document through its readers, pausing wherever a model is needed. */
export async function readDocument(source: Source, reading: Reading, context: ToolContext): Promise<Draft | Asking> {
  const cache = reading.cache ? context.cache : undefined;
  const key = cache ? cacheKey(source, reading, context) : '';
  const cached = context.resumed ? undefined : await cache?.get(key);
  if (cached) return cached as Draft;
  const result = await advance(source, reading, context);
  // A page that is still open may fare better another time.
  if (!(result instanceof Asking) && result.pages.every((page) => page.status !== 'unresolved'))
    await cache?.set(key, result);
  return result;
}

async function advance(source: Source, reading: Reading, context: ToolContext): Promise<Draft | Asking> {
  const { readers, vision, figures } = reading;
  const state = context.resumed?.state as State | undefined;
  if (figures && !hasModel(figures, context)) {
    throw new FailureError('no_model', 'Describing figures needs a vision model, and none is configured.');
  }
  const draft: Draft = state
    ? JSON.parse((await context.files.read(state.draft)).bytes.toString())
    : await firstDraft(source, reading, context);
  const open = (): ParsedPage[] => draft.pages.filter((page) => page.open);
  const pause = async (pass: State['pass'], asks: Ask[]): Promise<Asking> => {
    const bytes = Buffer.from(JSON.stringify(draft));
    const { fileId } = await context.files.write({
      filename: 'draft.json',
      mimeType: 'application/json',
      bytes,
      scratch: true,
    });
    return new Asking(asks, { draft: fileId, pass } satisfies State, vision.maxConcurrency);
  };

  if (figures && state?.pass === 'figures') {
    takeFigures(draft, figures, reading, context);
    return draft;
  }
  if (state) {
    takeTranscripts(open(), reading, context);
    draft.model = context.resumed?.replies[0]?.model;
  }
  for (const reader of state ? readers.slice(readers.indexOf('vision') + 1) : readers) {
    const pages = open();
    if (reader === 'native' || !pages.length) continue;
    if (reader === 'ocr') await readByOcr(source, pages, reading, context);
    else if (hasModel(vision, context)) return pause('vision', await askTranscripts(source, pages, reading, context));
    else for (const page of pages) page.warnings.push('No vision model is configured.');
  }
  return figures && draft.pictures.length ? pause('figures', await askFigures(source, draft, figures, context)) : draft;
}

function hasModel(pass: ModelPass, context: ToolContext): boolean {
  return pass.choice.models !== undefined || context.models.length > 0;
}

function cacheKey(source: Source, reading: Reading, { config, models }: ToolContext): string {
  const settings = JSON.stringify([source.kind, reading, config.models, models]);
  return `parse:${createHash('sha256').update(settings).update(source.bytes).digest('hex')}`;
}
