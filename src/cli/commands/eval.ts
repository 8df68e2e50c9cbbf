import { Command } from 'commander';
import { beside } from '../evals/beside.ts';
import { followExperiment, prepareReports, type ReportFlags, withReportFlags } from '../evals/follow.ts';
import { UsageError } from '../exit.ts';
import { type ChoiceFlags, choicesOf, collect, wholeNumber, withChoiceFlags } from '../request.ts';
import { withSession } from '../session.ts';
import { workflowOf } from './run.ts';

interface Flags extends ChoiceFlags, ReportFlags {
  dataset?: string;
  evaluators?: string;
  example?: string[];
  repeat?: number;
  concurrency?: number;
  live?: boolean;
  fresh?: boolean;
}

export const command: Command = withReportFlags(withChoiceFlags(new Command('eval')))
  .description("run a dataset's examples and score them")
  .argument('<workflow>', 'a file, or the name of a pushed workflow')
  .option('--dataset <path>', 'a folder or ZIP (default: dataset beside the file, or the pushed one)')
  .option('--evaluators <file>', 'default: evaluators.yaml beside the file, or the pushed ones')
  .option('--example <name>', 'only this example (repeatable)', collect)
  .option('--repeat <n>', 'run each example this many times, and show the spread', wholeNumber)
  .option('--concurrency <n>', 'how many runs at once (default: 10)', wholeNumber)
  .option('--live', 'make calls that change the world, and wait for people')
  .option('--fresh', 'start again, even if the same experiment was interrupted')
  .action((target: string, flags: Flags) =>
    withSession(command, async (session) => {
      const { stepwell } = session;
      const { repeat, concurrency, live, example: examples, fresh } = flags;
      const choices = choicesOf(flags, session.config);
      const workflow = await workflowOf(stepwell, target);
      const isFile = typeof workflow !== 'string';
      const near = isFile ? beside(target) : {};
      const { dataset = near.dataset, evaluators = near.evaluators ?? (isFile ? null : undefined) } = flags;
      if (isFile && dataset === undefined) {
        throw new UsageError(
          `There is no dataset beside ${target}. Give --dataset, or make one with "stepwell save RUN NAME".`,
        );
      }
      prepareReports(flags);
      const options = { dataset, evaluators, examples, repeat, concurrency, live, resume: !fresh, ...choices };
      await followExperiment(session, await stepwell.experiments.start(workflow, options), flags);
    }),
  );
