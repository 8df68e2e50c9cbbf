import { createRequire } from 'node:module';
import { Command } from 'commander';
import { note } from './terminal.ts';

/** In the order of the help. A command's file exports `command`, whose action may set `process.exitCode`. */
export const commands: Record<string, () => Promise<{ command: Command }>> = {
  init: () => import('./commands/init.ts'),
  validate: () => import('./commands/validate.ts'),
  run: () => import('./commands/run.ts'),
  send: () => import('./commands/send.ts'),
  answer: () => import('./commands/answer.ts'),
  resume: () => import('./commands/resume.ts'),
  rerun: () => import('./commands/rerun.ts'),
  cancel: () => import('./commands/cancel.ts'),
  delete: () => import('./commands/delete.ts'),
  runs: () => import('./commands/runs.ts'),
  show: () => import('./commands/show.ts'),
  events: () => import('./commands/events.ts'),
  push: () => import('./commands/push.ts'),
  workflows: () => import('./commands/workflows.ts'),
  graph: () => import('./commands/graph.ts'),
  eval: () => import('./commands/eval.ts'),
  experiments: () => import('./commands/experiments.ts'),
  compare: () => import('./commands/compare.ts'),
  save: () => import('./commands/save.ts'),
  serve: () => import('./commands/serve.ts'),
  worker: () => import('./commands/worker.ts'),
};

/** The program, with only the commands that `words` name, so that the others' code is not loaded; else with all. */
export async function createProgram(words: string[]): Promise<Command> {
  const { version } = createRequire(import.meta.url)('../../package.json') as { version: string };
  const program = new Command('stepwell')
    .description('Runs AI workflows, written in YAML, on Temporal.')
    .version(version)
    .option('--json', 'print one JSON value and never prompt')
    .option('--config <file>', 'the settings (default: stepwell.yaml)')
    .option('--url <url>', 'a remote "stepwell serve" to send the command to, with STEPWELL_API_KEY')
    .addHelpText('after', '\nExit codes: 0 done, 1 the run failed, 2 bad usage, file or input, 3 the run is waiting.')
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ writeErr: (text) => note(text.trimEnd()) })
    .exitOverride();
  const named = Object.entries(commands).filter(([name]) => words.includes(name));
  const loaded = await Promise.all((named.length ? named : Object.entries(commands)).map(([, load]) => load()));
  for (const { command } of loaded) program.addCommand(command.copyInheritedSettings(program));
  return program;
}
