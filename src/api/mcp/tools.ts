import type { FromSchema, JSONSchema } from 'json-schema-to-ts';
import type { RunHandle, Stepwell, WorkflowInfo } from '../../client/stepwell.ts';
import { isObject, type Json, type JsonObject } from '../../plan/json.ts';
import { hasEnded } from '../../plan/run.ts';
import { answer, answerBody } from '../routes/waits.ts';
import { anyJson, exactly, text } from '../schemas/parts.ts';
import { conformed } from '../validation.ts';

/** An MCP tool. Each acts on a run, and the caller gets that run once it is at rest. */
export interface RunTool {
  name: string;
  description: string;
  inputSchema: object;
  annotations?: { readOnlyHint: boolean };
  act(given: JsonObject): Promise<RunHandle>;
}

const cancelMs = 5000;
const fileHint = 'A file: {"$inline": {"filename": …, "base64": …}}, or {"$fileId": …} from POST /v1/files.';

/** A workflow's first `New` trigger has the workflow's name; any other is `<workflow>__<trigger>`. */
export function workflowTools(stepwell: Stepwell, { name, description, triggers, access }: WorkflowInfo): RunTool[] {
  const starts = access === 'open' ? triggers.flatMap((trigger) => (trigger.kind === 'New' ? trigger : [])) : [];
  return starts.map(({ name: trigger, schema = {} }, i) => {
    // A tool's arguments are always an object.
    const isWrapped = (schema.type ?? 'object') !== 'object';
    return {
      name: i ? `${name}__${trigger.replace(/[^\w-]/g, '_')}` : name,
      description: `${description ?? `Runs the workflow ${name}.`}${starts.length > 1 ? ` (Trigger: ${trigger}.)` : ''}`,
      inputSchema: isWrapped
        ? exactly({ input: explained(schema) }, ['input'])
        : { ...explained(schema), type: 'object' },
      act: (given) => stepwell.runs.start(name, { trigger, input: isWrapped ? given.input : given, viaApi: true }),
    };
  });
}

/** Says how to give a file, in place of a format that no client knows. */
function explained(schema: JsonObject): JsonObject {
  const explain = (_: string, part: Json): Json =>
    isObject(part) && part.format === 'file'
      ? { type: 'object', description: [part.description ?? [], fileHint].flat().join(' ') }
      : part;
  return JSON.parse(JSON.stringify(schema, explain)) as JsonObject;
}

export function runTools({ runs }: Stepwell): RunTool[] {
  const run = { ...text, description: "The run's id." };
  return [
    {
      ...tool('stepwell_read', exactly({ run }, ['run']), async (given) => runs.get(given.run)),
      description: 'Reads a run, waiting a while if it is still working.',
      annotations: { readOnlyHint: true },
    },
    {
      ...tool(
        'stepwell_answer',
        exactly({ run, wait: { ...text, description: 'Needed if several are open.' }, ...answerBody.properties }, [
          'run',
        ]),
        (given) => answer(runs.get(given.run), given, given.wait),
      ),
      description: "Answers a waiting run with value, or declines. A wait asks a person: give the person's own answer.",
    },
    {
      ...tool('stepwell_send', exactly({ run, input: anyJson, trigger: text }, ['run']), async (given) => {
        await runs.get(given.run).send({ input: given.input as Json | undefined, trigger: given.trigger });
        return runs.get(given.run);
      }),
      description: "Opens a conversation's next turn. The input must match the schema in the run's continues.",
    },
    {
      ...tool('stepwell_cancel', exactly({ run }, ['run']), async (given) => {
        const handle = runs.get(given.run);
        await handle.cancel();
        // A waiting run is at rest already, so the end of its turn is what shows that the cancel took.
        const { turn, status } = await handle.read();
        if (hasEnded(status)) return handle;
        for await (const event of handle.events({ follow: 'forever', signal: AbortSignal.timeout(cancelMs) }))
          if (event.type === 'turn.ended' && event.turn === turn) break;
        return handle;
      }),
      description: "Cancels a run's turn.",
    },
  ];
}

function tool<const S extends JSONSchema & object, Given = FromSchema<S>>(
  name: string,
  inputSchema: S,
  act: (given: NoInfer<Given>) => Promise<RunHandle>,
): Omit<RunTool, 'description'> {
  return { name, inputSchema, act: async (given) => act(conformed('The call', inputSchema, given) as Given) };
}
