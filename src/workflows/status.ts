import { setCurrentDetails, upsertSearchAttributes, workflowInfo } from '@temporalio/workflow';
import { counters } from '../plan/limits.ts';
import type { RunStatus } from '../plan/run.ts';
import { searchAttributes } from '../plan/turn.ts';
import type { Turn } from './turn.ts';

const questionsShown = 5;

/** Users' text in a fenced block, which the Temporal UI's Markdown leaves alone. */
function fenced(text: string): string {
  return `\`\`\`\n${text.slice(0, 1000).replaceAll('`', "'")}\n\`\`\``;
}

/** Shows the open questions and the budget in the Temporal UI. It costs no history. */
export function showDetails({ state }: Turn): void {
  const { limits, spent } = state.account;
  const used = counters
    .filter((counter) => spent[counter] > 0 || limits[counter] !== undefined)
    .map((counter) => {
      const unit = counter === 'Duration' ? ' ms' : '';
      const limit = limits[counter] === undefined ? '' : ` of ${limits[counter]}`;
      return `${counter} ${Number(spent[counter].toFixed(6))}${limit}${unit}`;
    });
  const lines = [`**Spent:** ${used.join(', ') || 'nothing'}`];
  for (const id in state.waits) {
    const wait = state.waits[id];
    if (wait && !wait.resolution) lines.push(`**Waiting** (${wait.kind}, \`${id}\`):\n${fenced(wait.question)}`);
    if (lines.length > questionsShown) break;
  }
  setCurrentDetails(lines.join('\n\n'));
}

/** Keeps the execution's search attributes true. */
export function showStatus(turn: Turn, status: RunStatus): void {
  const { workflow, version } = turn.state.opening;
  const current = workflowInfo().typedSearchAttributes;
  const changes = Object.entries({ workflow, version, status })
    .map(([name, value]) => ({
      key: { name: searchAttributes[name as keyof typeof searchAttributes], type: 'KEYWORD' as const },
      value,
    }))
    .filter(({ key, value }) => current.get(key) !== value);
  if (changes.length) upsertSearchAttributes(changes);
  showDetails(turn);
}
