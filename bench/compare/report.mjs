import { readFileSync } from 'node:fs';
import { figure, median, table } from '../support/figures.mjs';

export const labels = { stepwell: 'Stepwell', temporal: 'Temporal', langgraph: 'LangGraph', dbos: 'DBOS' };
const peers = Object.keys(labels).slice(1);
const verdict = (met) => (met ? 'met' : '**missed**');

/** Every ratio is Stepwell's advantage: above 1, it is ahead. */
function against(values, { peer, times }, higherIsBetter) {
  const measured = (peer === 'fastest' ? peers : [peer]).filter((name) => values[name] !== undefined);
  if (values.stepwell === undefined || !measured.length) return undefined;
  const ratioTo = (name) => (values[name] / values.stepwell) ** (higherIsBetter ? -1 : 1);
  const [best] = measured.sort((a, b) => ratioTo(a) - ratioTo(b));
  const ratio = `${figure(ratioTo(best))}x ${labels[best]}`;
  const met = ratioTo(best) >= times;
  // A peer that did not run might have been the fastest.
  const judged = met && peer === 'fastest' && measured.length < peers.length ? 'not all peers ran' : verdict(met);
  return `${ratio}${peer === 'fastest' ? ', the fastest peer' : ''}${times ? ` (target ${times}x: ${judged})` : ''}`;
}

/** The rows of one workload. `cells` holds each contender's `{ samples, error }`. */
export function rowsOf({ title, job, targets, storedTargets, drift }, cells) {
  function row(name, read, unit, judge, counted = false) {
    const valid = Object.entries(cells).filter(([, { error, samples }]) => !error && samples.length);
    const values = Object.fromEntries(valid.map(([contender, { samples }]) => [contender, median(samples.map(read))]));
    const shown = Object.entries(cells).map(([contender, { error, samples }]) => {
      if (error) return '**failed**';
      return samples.length ? `${figure(values[contender])}${unit}${counted ? ` (${samples.length})` : ''}` : '';
    });
    return [name, ...shown, judge(values).filter(Boolean).join('; ')];
  }
  const ratios = (list, higherIsBetter) => (values) => list.map((target) => against(values, target, higherIsBetter));
  const steady = ({ stepwell }) => [stepwell && `target ${drift}x at most: ${verdict(stepwell <= drift)}`];
  return [
    job.runs
      ? row(title, ({ ms }) => (job.runs * 1000) / ms, ' runs/s', ratios(targets, true), true)
      : row(title, ({ ms }) => ms, ' ms', ratios(targets), true),
    storedTargets && row(`${title}: bytes stored`, ({ bytes }) => bytes / 1000, ' KB', ratios(storedTargets)),
    drift && row(`${title}: cost of the last step against step 10`, (sample) => sample.drift, 'x', steady),
  ].filter(Boolean);
}

export function limitRow({ title, value, unit, below }, contenders) {
  const shown = contenders.map((name) => (name === 'stepwell' ? `${figure(value)} ${unit}` : ''));
  return [title, ...shown, below ? `target under ${below} ${unit}: ${verdict(value < below)}` : ''];
}

export function comparison(contenders, rows) {
  const header = ['Workload', ...contenders.map((name) => labels[name]), "Stepwell's advantage"];
  return `${table(header, rows)}\n\nFigures are medians, with the number of samples in brackets.`;
}

export function versions() {
  const read = (path) => JSON.parse(readFileSync(new URL(path, import.meta.url))).dependencies;
  const all = { ...read('../../package.json'), ...read('../package.json') };
  return `Temporal SDK ${all['@temporalio/worker']}, LangGraph ${all['@langchain/langgraph']}, DBOS ${all['@dbos-inc/dbos-sdk']}.`;
}

export function profileSummary({ file, busyMs, top }) {
  const lines = top.map(([place, ms]) => `${figure(ms).padStart(8)} ms  ${place}`);
  return [`${file}: busy for ${figure(busyMs)} ms`, '```', ...lines, '```'].join('\n');
}
