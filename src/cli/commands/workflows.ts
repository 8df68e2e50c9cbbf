import { Command } from 'commander';
import { withSession } from '../session.ts';
import { note, print, printJson, table } from '../terminal.ts';

export const command: Command = new Command('workflows').description('list the pushed workflows').action(() =>
  withSession(command, async ({ stepwell, json }) => {
    const workflows = await stepwell.workflows.list();
    const rows = workflows.map(({ name, id, version, description }) => [name, id, version, description ?? '']);
    if (json) printJson(workflows);
    else if (rows.length) print(table([['WORKFLOW', 'ID', 'VERSION', 'DESCRIPTION'], ...rows]));
    else note('No workflow has been pushed. "stepwell push FILE" adds one.');
  }),
);
