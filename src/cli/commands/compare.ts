import { Command, Option } from 'commander';
import { type CompareOptions, comparisonSorts } from '../../evals/evaluations.ts';
import { comparisonTable } from '../evals/tables.ts';
import { exitCodes } from '../exit.ts';
import { withSession } from '../session.ts';
import { note, print, printJson } from '../terminal.ts';

export const command: Command = new Command('compare')
  .description('show the change from one experiment to another, and exit 1 on a regression')
  .argument('<before>')
  .argument('<after>')
  .option(
    '--regression-threshold <drop>',
    'the largest drop in a score that is no regression (default: 0.05)',
    (text) => Number(text || 'none'),
  )
  .addOption(new Option('--sort <order>', 'default: abs-delta-desc').choices(comparisonSorts))
  .action((before: string, after: string, flags: CompareOptions) =>
    withSession(command, async ({ stepwell, json }) => {
      const comparison = await stepwell.experiments.compare(before, after, flags);
      if (json) printJson(comparison);
      else print(comparisonTable(comparison));
      if (comparison.before.dataset !== comparison.after.dataset) note('The two used different datasets.', 'yellow');
      if (comparison.regressions) process.exitCode = exitCodes.failed;
    }),
  );
