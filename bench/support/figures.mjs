import { statfsSync } from 'node:fs';
import { availableParallelism, cpus, loadavg, release, tmpdir, totalmem, type } from 'node:os';

const tmpfs = 0x01021994;

/** Milliseconds on a clock that all processes of the machine share. */
export const clock = () => Number(process.hrtime.bigint()) / 1e6;

export const range = (length) => Array.from({ length }, (_, i) => i);

export async function timed(work) {
  const start = clock();
  const value = await work();
  return { ms: clock() - start, value };
}

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[sorted.length >> 1] + sorted[(sorted.length - 1) >> 1]) / 2;
}

/** Three significant digits, or the whole number if it has more. */
export const figure = (value) =>
  value.toLocaleString('en-US', value < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 });

export function table(header, rows) {
  const line = (cells) =>
    `| ${cells.map((cell) => String(cell).replaceAll('|', '\\|').replace(/\s+/g, ' ')).join(' | ')} |`;
  return [line(header), `|${header.map(() => '---').join('|')}|`, ...rows.map(line)].join('\n');
}

/** Call it at the start, and the function that it gives at the end: that describes the machine and its load. */
export function watchMachine() {
  const [start, [loadBefore]] = [clock(), loadavg()];
  return () =>
    [
      `${availableParallelism()} cores (${cpus()[0].model}), ${Math.round(totalmem() / 2 ** 30)} GB, ${type()} ${release()}, Node ${process.versions.node}.`,
      `Load average ${loadBefore.toFixed(1)} before and ${loadavg()[0].toFixed(1)} after. It took ${figure((clock() - start) / 1000)} s.`,
      ...(statfsSync(tmpdir()).type === tmpfs
        ? ['**The temporary folder is in memory, so no commit reached a disk. Set TMPDIR to a folder on one.**']
        : []),
    ].join('\n');
}
