import { describe, expect, test } from 'vitest';
import { planOf } from './workflow.ts';

const firstStep = (plan) => plan.body.nodes[1].nodes[0];
const field = { Field: 'Trigger.x' };

describe('the origins that a call may reach unchecked', () => {
  test.each([
    ['http://intranet:8080/a', ['http://intranet:8080']],
    [{ Text: 'http://intranet/{{ Trigger.x }}' }, ['http://intranet']],
    [{ Concat: ['http://intranet?q=', field] }, ['http://intranet']],
    [{ Text: 'http://intranet{{ Trigger.x }}' }, undefined],
    [{ Text: 'http://intranet:{{ Trigger.x }}/' }, undefined],
    [{ Text: '{{ Trigger.x }}http://intranet/' }, undefined],
    [{ If: [{ Equals: [field, 'http://intranet/'] }, field, field] }, undefined],
  ])('%j gives %j', (url, origins) => {
    const Operations = [{ Tool: 'Fetch', Locator: 'embedded://fetchPage' }];
    const plan = planOf({ Operations, Steps: [{ ExecuteTool: null, Operations: ['Fetch'], Input: { url } }] });
    expect(firstStep(plan).origins).toEqual(origins);
  });
});

describe('whether a tool is idempotent', () => {
  const http = { Locator: 'embedded://action.http' };
  const run = (Input) => ({ ExecuteTool: null, Operations: ['Tool'], Input });
  const offer = { ModelCall: null, Operations: ['Tool'] };
  test.each([
    [{ Locator: 'https://a.example/' }, [], false],
    [{ Locator: 'https://a.example/', Method: 'GET' }, [], true],
    [{ Locator: 'https://a.example/', Idempotent: true }, [], true],
    [{ Locator: 'activity://queue/type' }, [], false],
    [{ Locator: 'mcp://files/read' }, [], undefined],
    [http, [run({ url: field })], true],
    [http, [run({ url: field, method: 'POST' }), run({ url: field })], false],
    [http, [run({ url: field, method: field })], false],
    [http, [offer], false],
    [{ ...http, Bind: { method: 'GET' } }, [offer], true],
  ])('%j in %j: %s', (tool, Steps, idempotent) => {
    expect(planOf({ Operations: [{ Tool: 'Tool', ...tool }], Steps }).operations.Tool.idempotent).toBe(idempotent);
  });
});

describe('the models that a workflow needs', () => {
  const own = { ModelCall: null, Model: 'Own' };
  test.each([
    [{ Steps: [] }, [['Default']]],
    [{ Steps: [], Output: { Value: 1 } }, []],
    [{ Steps: [own] }, [['Own']]],
    [{ Steps: [own, 'DeliverResults'] }, [['Own'], ['Default']]],
    [{ Steps: [{ ...own, When: field }] }, [['Own'], ['Default']]],
    [{ Steps: [{ ...own, Schema: { type: 'object' } }] }, [['Own'], ['Default']]],
    [{ Steps: [{ Branch: null, Cases: [{ Case: null, When: field, Steps: [own] }], Default: [own] }] }, [['Own']]],
    [{ Steps: [own], Operations: [{ Agent: 'Idle', Instructions: 'Wait.', Model: 'Other' }] }, [['Own']]],
  ])('%j: %j', (keys, models) => {
    expect(planOf(keys).models).toEqual(models);
  });
});

test("a Guard's identity follows all that defines its step, and nothing else", () => {
  const identity = ({ tool, agent, top }) => {
    const Operations = [
      { Tool: 'Tool', Locator: 'module://a', ...tool },
      { Agent: 'Agent', Instructions: 'Help.', Operations: ['Tool'], ...agent },
    ];
    const Steps = [{ Guard: null, Key: field, Step: { AgentCall: 'Ask', Operations: ['Agent'] } }];
    return firstStep(planOf({ Operations, Steps, ...top })).identity;
  };
  const changes = [
    {},
    { tool: { Locator: 'module://b' } },
    { agent: { Instructions: 'Hinder.' } },
    { top: { Model: 'Other' } },
  ];
  expect(new Set(changes.map(identity)).size).toBe(changes.length);
  expect(identity({ top: { Description: 'Changed.' } })).toBe(identity({}));
});
