import { Command } from 'commander';
import { InvalidWorkflow } from '../../client/stepwell.ts';
import { outlineOf } from '../../plan/outline.ts';
import { mermaidOf } from '../mermaid.ts';
import { withSession } from '../session.ts';
import { print, printJson } from '../terminal.ts';

export const command: Command = new Command('graph')
  .description("print a workflow file's steps as a Mermaid diagram")
  .argument('<file>')
  .action((file: string) =>
    withSession(command, async ({ stepwell, json }) => {
      const { diagnostics, plans } = await stepwell.workflows.check(file);
      const [plan] = plans;
      if (!plan) throw new InvalidWorkflow(diagnostics);
      if (json) printJson({ mermaid: mermaidOf(plan), ...outlineOf(plan) });
      else print(mermaidOf(plan));
    }),
  );
