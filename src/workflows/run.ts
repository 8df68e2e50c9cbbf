import type { Json } from '../plan/json.ts';
import type { Node } from '../plan/node.ts';
import type { Context } from './context.ts';
import { bind, read, readText } from './names.ts';
import { runBlock } from './nodes/block.ts';
import { runCache } from './nodes/cache.ts';
import { runCall } from './nodes/call.ts';
import { runChoose } from './nodes/choose.ts';
import { runChosen } from './nodes/chosen.ts';
import { runEach } from './nodes/each.ts';
import { runGraph } from './nodes/graph.ts';
import { runInvoke } from './nodes/invoke.ts';
import { runLoop } from './nodes/loop.ts';
import { runModel } from './nodes/model.ts';
import { runSay } from './nodes/say.ts';
import { runScope } from './nodes/scope.ts';
import { runValue } from './nodes/value.ts';
import { runSleep, runWait } from './nodes/wait.ts';
import { breathe, isOutOfBreath } from './pace.ts';
import { runStep } from './step.ts';
import { Exit, Stop } from './stop.ts';

/** Runs a node, or goes on with it from its frame. */
export async function run(node: Node, context: Context): Promise<Json> {
  // A step that is already open must be entered even when halted, so that it gets its end.
  if (context.frame.step !== 'open' && !context.frame.children) context.halt.check();
  // Branches that are let go together must each look again, since the first may use up the new stretch.
  while (isOutOfBreath(context)) await breathe(context);
  const { step, as } = node;
  const output = await (step ? runStep(step, context, (inner) => work(node, inner)) : work(node, context));
  if (as !== undefined) bind(context, as, output);
  return output;
}

async function work(node: Node, context: Context): Promise<Json> {
  switch (node.kind) {
    case 'block':
      return runBlock(node, context);
    case 'graph':
      return runGraph(node, context);
    case 'value':
      return runValue(node, context);
    case 'call':
      return runCall(node, context);
    case 'model':
      return runModel(node, context);
    case 'chosen':
      return runChosen(node, context);
    case 'say':
      return runSay(node, context);
    case 'choose':
      return runChoose(node, context);
    case 'each':
      return runEach(node, context);
    case 'loop':
      return runLoop(node, context);
    case 'scope':
      return runScope(node, context);
    case 'wait':
      return runWait(node, context);
    case 'sleep':
      return runSleep(node, context);
    case 'exit':
      throw new Exit(read(node.value, context));
    case 'fail': {
      const message = readText(node.message, context);
      throw new Stop({ kind: 'failed' }, { code: 'workflow_rejected', message, status: node.status, retryable: false });
    }
    case 'invoke':
      return runInvoke(node, context);
    case 'cache':
      return runCache(node, context);
  }
}
