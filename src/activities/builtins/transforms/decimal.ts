export type DecimalMark = '.' | ',';

const shape = (mark: string, group: string): RegExp =>
  new RegExp(
    `^-?(?:\\d+|(?=${mark})|[1-9]\\d{0,2}(?:[${group} '’]\\d{3})+|[1-9]\\d?(?:${group}\\d\\d)+${group}\\d{3})` +
      `(?:${mark}\\d+)?(?:[eE][-+]\\d{1,2})?$`,
  );
const shapes = { '.': shape('\\.', ','), ',': shape(',', '\\.') };

/** The number that a text is if `mark` is its decimal mark. It may group thousands, and be negative as (5) or 5-. */
export function readDecimal(written: string, mark: DecimalMark): number | undefined {
  if (written.length > 64 || !/^[-−(.,\d０-９]/.test(written)) return undefined;
  const text = written
    .replace(/[０-９．，\u00a0\u2009\u202f]/g, (wide) => wide.normalize('NFKC'))
    .replace(/^\((.*)\)$|^(.*)-$|^−(.*)/, '-$1$2$3');
  if (!shapes[mark].test(text)) return undefined;
  return Number(text.replace(mark === '.' ? /[, '’]/g : /[. '’]/g, '').replace(',', '.'));
}
