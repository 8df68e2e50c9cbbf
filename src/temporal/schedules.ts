import { ScheduleAlreadyRunning, ScheduleNotFoundError, type ScheduleOptions } from '@temporalio/client';
import type { Plan, Trigger } from '../plan/plan.ts';
import { shortHash } from '../plan/short-hash.ts';
import type { TurnStart } from '../plan/turn.ts';
import type { Executions } from './executions.ts';

type Schedule = Extract<Trigger, { kind: 'Schedule' }>;

function schedulesOf(plan: Plan | undefined): Schedule[] {
  return plan?.triggers.filter((trigger) => trigger.kind === 'Schedule') ?? [];
}

/** Makes Temporal's Schedules those of `plan`, where they were those of `before`. One that an operator paused stays paused. */
export async function syncSchedules(
  { client, taskQueue }: Executions,
  plan: Plan,
  before: Plan | undefined,
): Promise<void> {
  const labelOf = ({ name }: Schedule): string => `${plan.name}.${/^[\w-]+$/.test(name) ? name : shortHash(name)}`;
  const idOf = (schedule: Schedule): string => `${taskQueue}.${labelOf(schedule)}`;
  const wanted = schedulesOf(plan);

  for (const schedule of wanted) {
    const definition = {
      spec: { cronExpressions: [schedule.cron], timezone: schedule.timeZone },
      // A run that waits for a person must not hold back the next one.
      policies: { overlap: 'ALLOW_ALL', catchupWindow: '10 minutes' },
      action: {
        type: 'startWorkflow',
        workflowType: plan.name,
        workflowId: `run_${labelOf(schedule)}`,
        taskQueue,
        args: [schedule.input, { schedule: schedule.name } satisfies TurnStart],
      },
    } satisfies Partial<ScheduleOptions>;
    await client.schedule.create({ scheduleId: idOf(schedule), ...definition }).catch(async (error: unknown) => {
      if (!(error instanceof ScheduleAlreadyRunning)) throw error;
      await client.schedule.getHandle(idOf(schedule)).update(({ state }) => ({ ...definition, state }));
    });
  }
  for (const schedule of schedulesOf(before).filter(({ name }) => !wanted.some((kept) => kept.name === name))) {
    await client.schedule
      .getHandle(idOf(schedule))
      .delete()
      .catch((error: unknown) => {
        if (!(error instanceof ScheduleNotFoundError)) throw error;
      });
  }
}
