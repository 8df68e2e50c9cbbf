import { setTimeout as sleep } from 'node:timers/promises';
import { type Client, type Connection, isGrpcServiceError } from '@temporalio/client';
import { messageOf } from '../plan/failure.ts';
import { Refusal } from '../plan/refusal.ts';
import { searchAttributes } from '../plan/turn.ts';

/** The gRPC status of a query that names an unknown attribute, and Temporal's number for the Keyword type. */
const invalidArgument = 3;
const keyword = 2;
const patienceMs = 30_000;

/** Registers Stepwell's search attributes if the namespace lacks them. No run can start without them. */
export async function ensureSearchAttributes(client: Client, operator: Connection['operatorService']): Promise<void> {
  const names = Object.values(searchAttributes);
  const { namespace } = client.options;
  const areKnown = (): Promise<boolean> =>
    client.workflowService
      .listWorkflowExecutions({
        namespace,
        pageSize: 1,
        query: ['WorkflowId', ...names].map((name) => `${name} = "-"`).join(' AND '),
      })
      .then(
        () => true,
        (error: unknown) => {
          if (isGrpcServiceError(error) && error.code === invalidArgument) return false;
          throw error;
        },
      );
  if (await areKnown()) return;

  const added = operator.addSearchAttributes({
    namespace,
    searchAttributes: Object.fromEntries(names.map((name) => [name, keyword])),
  });
  const refusal = await added.then(() => undefined, messageOf);
  // The server takes a while to notice, and another process may be adding them too.
  for (const deadline = Date.now() + (refusal ? 3000 : patienceMs); Date.now() < deadline; await sleep(100)) {
    if (await areKnown()) return;
  }
  const why = refusal ? ` (${refusal})` : '';
  throw new Refusal(
    'unavailable',
    `Add the Keyword search attributes ${names.join(', ')} to the Temporal namespace ${namespace}. Stepwell could not${why}.`,
  );
}
