import { describeError } from '../client/run-state.ts';
import { hasEnded, type Run } from '../plan/run.ts';
import { resultSchemaOf, type WaitKind } from '../plan/wait.ts';
import { describeOutput, describeUsage, describeWait } from './describe.ts';
import { exitCodes } from './exit.ts';
import { note, print, printJson } from './terminal.ts';

export const scriptedNotice = 'The replies in this run were scripted; no model wrote them.';

/** Prints how a turn stands, and sets the exit code by it. */
export function reportOutcome(run: Run, json: boolean): void {
  if (json) printJson(run);
  else if (run.status === 'completed') print(describeOutput(run.output));
  if (run.scripted) note(scriptedNotice, 'yellow');
  if (run.partial) note('The result is partial: a limit ran out, and a policy let the run finish.', 'yellow');
  if (run.error) note(`error: ${describeError(run.error)}`, 'red');
  if (run.status === 'waiting') note(howToAnswer(run));
  note(`${run.id} ${run.status} (${describeUsage(run)})`, 'dim');
  if (run.status === 'waiting') process.exitCode = exitCodes.waiting;
  else if (hasEnded(run.status) && run.status !== 'completed') process.exitCode = exitCodes.failed;
}

const otherAnswers: Partial<Record<WaitKind, string>> = {
  Review: '{} approves. To correct fields, answer {"edits":{"/FIELD":VALUE}}.',
  Interrupted: 'If it did happen, answer {"Result":VALUE}.',
  Clarification: 'For another amount, answer {"Grant":NUMBER}.',
};

export function howToAnswer({ id, waits }: Run): string {
  const each = waits.map((wait) => {
    const value = { Question: 'JSON', Interrupted: `'{"Retry":true}'` }[wait.kind as string] ?? `'{}'`;
    const which = waits.length > 1 ? ` --wait ${shellWord(wait.id)}` : '';
    const asks = wait.kind === 'Question' && Object.keys(wait.schema).length > 0;
    const returns = wait.kind === 'Interrupted' ? resultSchemaOf(wait.schema) : {};
    return [
      describeWait(wait),
      ...(asks ? [`  The answer must match ${JSON.stringify(wait.schema)}`] : []),
      ...(wait.kind in otherAnswers ? [`  ${otherAnswers[wait.kind]}`] : []),
      ...(Object.keys(returns).length ? [`  VALUE must match ${JSON.stringify(returns)}`] : []),
      `  stepwell answer ${shellWord(id)}${which} --value ${value}   (or --decline)`,
    ].join('\n');
  });
  return each.join('\n');
}

/** Quoted if a shell would read it as anything but itself. */
export function shellWord(text: string): string {
  return /^[\w./:-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}
