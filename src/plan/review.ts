import { FailureError } from './failure.ts';
import { deepEqual, isObject, type Json, type JsonObject, own } from './json.ts';
import { type Leaf, leavesOf, mapLeaves, Patterns, type Scalar } from './review-pointers.ts';
import { confidenceLevels, type ReviewSettings, reviewAnswer } from './review-settings.ts';
import { conform, typeOf } from './schema.ts';

/** Each reason, to whether it sends a field to a person. */
const reasons = {
  always: true,
  never: false,
  explicit: true,
  excluded: false,
  all: true,
  unmatched: false,
  low_confidence: true,
  threshold_met: false,
  missing_confidence: true,
  missing_confidence_skip: false,
};
export type ReviewReason = keyof typeof reasons;

export type ReviewField = {
  pointer: string;
  value: Scalar;
  needsReview: boolean;
  reason: ReviewReason;
  confidence?: number | string;
  label?: string;
  description?: string;
  display?: Json;
};

/** The `input` of a `Review` wait. `fields` has every scalar of `data`. */
export type Review = { data: Json; fields: ReviewField[]; schema?: JsonObject; files: Json[] };

export type RoutingExpectation = { expectedRoute?: 'review' | 'skip'; expectedReason?: string; expectedValue?: Json };

type Selection = ReviewSettings['selection'];
type Metadata = NonNullable<ReviewSettings['fieldMetadata']>[string];

export function selectForReview(request: { with: ReviewSettings; runInput?: Json }): Review {
  const { selection, schema, files, fieldMetadata = {}, metadataFrom } = request.with;
  const { data, grounding } = withoutGrounding(request.with.data as Json, metadataFrom !== undefined);
  const metadata = new Patterns('fieldMetadata', Object.entries(fieldMetadata));
  const router = routerFor(selection);
  const fields = leavesOf(data).map((leaf): ReviewField => {
    const grounded = own(grounding, leaf.path.join('.'));
    const base = isObject(grounded) ? { confidence: grounded.confidence } : {};
    const { review, confidence, ...shown }: Metadata = Object.assign(base, ...metadata.covering(leaf).reverse());
    const reason = router.reasonFor(leaf, review, confidence);
    return {
      pointer: leaf.pointer,
      value: leaf.value,
      needsReview: reasons[reason],
      reason,
      ...(confidence !== undefined && confidence !== null && { confidence }),
      ...(shown as Pick<ReviewField, 'label' | 'description' | 'display'>),
    };
  });
  router.finish();
  const uploads = files?.includeRunInputs === false ? [] : filesIn(request.runInput ?? null);
  const attachments = ((files?.attachments ?? []) as Json[]).flatMap((file) =>
    typeof file === 'string' ? [{ fileId: file }] : filesIn(file),
  );
  return { data, fields, ...(schema && { schema: schema as JsonObject }), files: [...uploads, ...attachments] };
}

export function needsReview(review: Json): boolean {
  return (review as Review).fields.some((field) => field.needsReview);
}

/** Why `answer` cannot close the `Review` wait whose input is `input`; empty if it can. */
export function reviewProblems(input: Json, answer: Json): string[] {
  const malformed = conform(reviewAnswer, answer).problems;
  if (malformed.length) return malformed.map((problem) => problem.message);
  const { data, fields, schema } = input as Review;
  const values = new Map(fields.map((field) => [field.pointer, field.value]));
  const problems = Object.entries(editsOf(answer)).flatMap(([pointer, value]) => {
    const old = values.get(pointer);
    if (old === undefined) return [`${pointer} is not a field of the data under review`];
    if (value === null || typeOf(value) === typeOf(old) || (old === null && typeof value !== 'object')) return [];
    return [`${pointer} must be ${old === null ? 'a single value' : typeOf(old)}, not ${typeOf(value)}`];
  });
  if (problems.length || !schema) return problems;
  // A reviewer answers for their edits alone: an extraction's nulls, say, may already break its schema.
  const broken = (value: Json): string[] => conform(schema, value).problems.map((problem) => problem.message);
  const before = new Set(broken(data));
  return broken(editedData(input, answer)).filter((message) => !before.has(message));
}

export function editedData(review: Json, answer: Json): Json {
  const edits = editsOf(answer);
  return mapLeaves((review as Review).data, ({ pointer, value }) => {
    const edit = own(edits, pointer);
    return edit === undefined ? value : edit;
  });
}

/** How a review's routing differs from what an evaluation expects of it, by pointer; empty if it does not. */
export function routingProblems(review: Review, expected: Record<string, RoutingExpectation>): string[] {
  const fields = new Map(review.fields.map((field) => [field.pointer, field]));
  return Object.entries(expected).flatMap(([pointer, { expectedRoute, expectedReason, expectedValue }]) => {
    const field = fields.get(pointer);
    if (!field) return [`${pointer} is not a field of the data under review`];
    const pairs: [string, Json | undefined, Json][] = [
      ['route', expectedRoute, field.needsReview ? 'review' : 'skip'],
      ['reason', expectedReason, field.reason],
      ['value', expectedValue, field.value],
    ];
    return pairs
      .filter(([, wanted, actual]) => wanted !== undefined && !deepEqual(wanted, actual))
      .map(
        ([what, wanted, got]) => `the ${what} of ${pointer} is ${JSON.stringify(got)}, not ${JSON.stringify(wanted)}`,
      );
  });
}

interface Router {
  reasonFor(leaf: Leaf, review: Metadata['review'], confidence: Metadata['confidence']): ReviewReason;
  /** Fails if a pointer of the selection matched nothing. */
  finish(): void;
}

function routerFor(selection: Selection): Router {
  const listed = (key: 'include' | 'exclude'): Patterns<true> =>
    new Patterns(
      `selection.${key}`,
      (selection[key] ?? []).map((pattern) => [pattern, true]),
    );
  const [include, exclude] = [listed('include'), listed('exclude')];
  const rules = new Patterns('selection.fields', Object.entries(selection.fields ?? {}));
  return {
    reasonFor(leaf, review, confidence) {
      const rule = rules.best(leaf);
      const [included, excluded] = [include.covering(leaf).length > 0, exclude.covering(leaf).length > 0];
      if (included && excluded) {
        throw new FailureError('invalid_selection', `The selection both includes and excludes ${leaf.pointer}.`);
      }
      const forced = rule?.review ?? review ?? 'auto';
      if (forced !== 'auto') return forced === 'always' ? 'always' : 'never';
      if (included) return 'explicit';
      if (excluded) return 'excluded';
      if (selection.mode !== 'confidence') return selection.mode === 'all' ? 'all' : 'unmatched';
      const low = isBelow(confidence, rule?.threshold ?? selection.threshold);
      if (low !== undefined) return low ? 'low_confidence' : 'threshold_met';
      return selection.missingConfidence === 'skip' ? 'missing_confidence_skip' : 'missing_confidence';
    },
    finish() {
      for (const patterns of [include, exclude, rules]) patterns.assertAllUsed();
    },
  };
}

/** Undefined unless both are numbers from 0 to 1, or both are levels. */
function isBelow(confidence: Metadata['confidence'], threshold: Selection['threshold']): boolean | undefined {
  if (typeof threshold === 'number') {
    return typeof confidence === 'number' && confidence >= 0 && confidence <= 1 ? confidence < threshold : undefined;
  }
  const rank = (confidenceLevels as readonly unknown[]).indexOf(confidence);
  return rank < 0 || threshold === undefined ? undefined : rank < confidenceLevels.indexOf(threshold);
}

function withoutGrounding(value: Json, extracted: boolean): { data: Json; grounding: JsonObject } {
  if (!extracted || !isObject(value)) return { data: value, grounding: {} };
  const { _grounding: grounding, ...data } = value;
  return { data, grounding: isObject(grounding) ? grounding : {} };
}

function filesIn(value: Json): Json[] {
  if (typeof value !== 'object' || value === null) return [];
  const isFile = ['$file', '$fileId', 'fileId'].some((key) => Object.hasOwn(value, key));
  return isFile ? [value] : Object.values(value).flatMap(filesIn);
}

function editsOf(answer: Json): JsonObject {
  return isObject(answer) && isObject(answer.edits) ? answer.edits : {};
}
