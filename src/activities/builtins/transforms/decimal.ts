export type DecimalMark = '.' | ',';

const shape = (mark: string, group: string): RegExp =>
  new RegExp(
    `^[-−]?(?:\\d+|(?=${mark})|[1-9]\\d{0,2}(?:[${group} \u00a0\u202f'’]\\d{3})+|[1-9]\\d?(?:${group}\\d\\d)+${group}\\d{3})` +
      `(?:${mark}\\d+)?(?:[eE][-+]\\d{1,2})?$`,
  );
const shapes = { '.': shape('\\.', ','), ',': shape(',', '\\.') };

/** The number that a text is if `mark` is its decimal mark, with or without grouped thousands. */
export function readDecimal(text: string, mark: DecimalMark): number | undefined {
  if (!shapes[mark].test(text)) return undefined;
  const plain = text.replace(mark === '.' ? /[,\s'’]/g : /[.\s'’]/g, '');
  return Number(plain.replace(',', '.').replace('−', '-'));
}
