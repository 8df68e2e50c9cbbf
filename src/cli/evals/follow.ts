import { accessSync, constants, mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Command } from 'commander';
import type { Experiment, ExperimentHandle, ExperimentProgress } from '../../evals/evaluations.ts';
import { csvReport } from '../../evals/reports/csv.ts';
import { junitReport } from '../../evals/reports/junit.ts';
import { messageOf } from '../../plan/failure.ts';
import { counted } from '../describe.ts';
import { exitCodes, UsageError } from '../exit.ts';
import type { Session } from '../session.ts';
import { note, print, printJson } from '../terminal.ts';
import { experimentTable } from './tables.ts';

export interface ReportFlags {
  junit?: string;
  csv?: string;
}

const barWidth = 24;
const plainEveryMs = 5000;
const workerPatienceMs = 3000;

export function withReportFlags(command: Command): Command {
  return command
    .option('--junit <file>', 'also write a JUnit report')
    .option('--csv <file>', 'also write a CSV report');
}

function writing(file: string | undefined, work: (file: string) => void): void {
  try {
    if (file !== undefined) work(file);
  } catch (error) {
    throw new UsageError(`The report ${file} cannot be written: ${messageOf(error)}.`);
  }
}

/** Finds out before anything is spent that a report has somewhere to go. */
export function prepareReports({ junit, csv }: ReportFlags): void {
  for (const report of [junit, csv]) {
    writing(report, (file) => {
      mkdirSync(dirname(file), { recursive: true });
      accessSync(dirname(file), constants.W_OK);
    });
  }
}

export function reportExperiment(experiment: Experiment, json: boolean, { junit, csv }: ReportFlags): void {
  if (json) printJson(experiment);
  else print(experimentTable(experiment));
  if (experiment.scripted) note('The replies in this experiment were scripted; no model wrote them.', 'yellow');
  writing(junit, (file) => writeFileSync(file, junitReport(experiment)));
  writing(csv, (file) => writeFileSync(file, csvReport(experiment)));
}

/** Shows an experiment's progress until it ends, reports it, and sets the exit code by it. */
export async function followExperiment(
  { stepwell, json, signal }: Session,
  handle: ExperimentHandle,
  flags: ReportFlags,
): Promise<void> {
  const bar = new ProgressBar();
  const idle = setTimeout(() => {
    const warn = (has: boolean): unknown =>
      has || bar.say('No worker is running. Start "stepwell worker" or "stepwell serve".');
    stepwell
      .attach()
      .then((attachment) => attachment.hasWorker())
      .then(warn, () => {});
  }, workerPatienceMs);
  try {
    const experiment = await handle.result({ signal, onProgress: (progress) => bar.show(progress) });
    bar.clear();
    reportExperiment(experiment, json, flags);
    if (!experiment.passed) process.exitCode = exitCodes.failed;
  } catch (error) {
    if (!(error instanceof UsageError)) bar.say(`To go on where it stopped: stepwell experiments resume ${handle.id}`);
    throw error;
  } finally {
    clearTimeout(idle);
  }
}

/** A bar on a terminal, and a line now and then anywhere else. */
class ProgressBar {
  readonly #announced = new Set<string>();
  #shownAt: number | undefined;

  show({ id, done, total, failed, waiting }: ExperimentProgress): void {
    if (this.#shownAt === undefined) this.say(`Experiment ${id}: ${counted(total, 'run')}`);
    this.#shownAt ??= Date.now();
    for (const run of waiting.filter((one) => !this.#announced.has(one))) {
      this.#announced.add(run);
      this.say(`${run} is waiting for a person. "stepwell show ${run}" has the question.`);
    }
    const counts = `${done}/${total}${failed ? `, ${failed} failed` : ''}`;
    if (process.stderr.isTTY) {
      const bar = '█'.repeat(Math.floor((barWidth * done) / total)).padEnd(barWidth, '░');
      process.stderr.write(`\r${`${bar} ${counts}`.slice(0, (process.stderr.columns || 80) - 1)}\x1b[K`);
    } else if (Date.now() - this.#shownAt >= plainEveryMs) {
      this.#shownAt = Date.now();
      note(counts);
    }
  }

  say(line: string): void {
    this.clear();
    note(line, 'dim');
  }

  clear(): void {
    if (process.stderr.isTTY) process.stderr.write('\r\x1b[K');
  }
}
