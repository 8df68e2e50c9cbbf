import { setTimeout as sleep } from 'node:timers/promises';

/**
 * Every request names its run and its site, and a site's answer depends on the site alone. A site such as `3.1` is in
 * stage 3: it is called only once every call of the stages before has finished.
 */
const operations = `
Operations:
  - { Tool: Get, Locator: $HTTP/read, Method: GET, Bind: { run: { Field: Trigger.run } } }
  - { Tool: Post, Locator: $HTTP/write, Bind: { run: { Field: Trigger.run } } }`;

export const workflows = {
  Chain: `
Workflow: Chain
Triggers: [{ New: Start }]${operations}
Output: { Value: [{ Field: Loop }, { Field: Sign }, { Field: Last }] }
Steps:
  - Repeat: Loop
    Rounds: 5
    Steps:
      - { ExecuteTool: Read, Operations: [Get], Input: { site: { Text: "{{ Round }}0" } } }
      - { ExecuteTool: Write, Operations: [Post], Input: { site: { Text: "{{ Round }}5" } } }
  - { Wait: Sign, Question: Sign?, Schema: { type: string } }
  - { ExecuteTool: Last, Operations: [Post], Input: { site: "99" } }`,

  Capped: `
Workflow: Capped
Triggers: [{ New: Start }]${operations}
Output: { Value: [{ Field: Cap }, { Field: After }] }
Steps:
  - Scope: Cap
    Budget: { Calls: 9 }
    OnExhausted: BestEffort
    Steps:
      - ForEach: Items
        Items: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]
        Concurrency: 4
        Operations: [Post]
        Input: { site: { Text: "1.{{ Item }}" } }
  - { ExecuteTool: After, Operations: [Get], Input: { site: "2" } }`,

  // Which branch gets how much of the budget depends on timing, so a task that runs again must not choose anew.
  Raced: `
Workflow: Raced
Triggers: [{ New: Start }]${operations}
Output: { Value: { Field: After } }
Steps:
  - Scope: Cap
    Budget: { Calls: 21 }
    OnExhausted: BestEffort
    Steps:
      - ForEach: Sides
        Items: [0, 1]
        Concurrency: 2
        Steps:
          - Repeat: Side
            Rounds: 20
            Steps:
              - Branch:
                Cases:
                  - Case: Left
                    When: { GreaterThan: [{ Field: Item }, 0] }
                    Steps: [{ ExecuteTool: Read, Operations: [Get], Input: { site: { Text: "1.r{{ Round }}" } } }]
                Default: [{ ExecuteTool: Write, Operations: [Post], Input: { site: { Text: "1.w{{ Round }}" } } }]
  - { ExecuteTool: After, Operations: [Get], Input: { site: "2" } }`,

  Agent: `
Workflow: Agent
Triggers: [{ New: Start }]${operations}
  - { Agent: Clerk, Instructions: "run {{ Trigger.run }}", Operations: [Get, Post] }
  - { Workflow: invoice }
Budget: { Rounds: 3 }
OnExhausted: { Return: out of rounds }
Output: { Value: [{ Field: Work }, { Field: Bill.paid }] }
Steps:
  - { AgentCall: Work, Operations: [Clerk], Task: Work }
  - { WorkflowCall: Bill, Operations: [invoice], Input: { run: { Field: Trigger.run } } }`,

  invoice: `
name: invoice
inputs: [{ name: run, type: string }]
steps:
  - name: rates
    type: control.parallel_map
    items: [1, 2, 3]
    as: n
    steps:
      - { name: rate, type: action.http, with: { url: "$HTTP/read?run={{ input.run }}&site=70.{{ n }}" } }
  - name: total
    type: transform.script
    with:
      inputs: { rates: "{{ steps.rates.output.items }}" }
      function: "function script(rates): string { return rates.map((r) => r.rate.body.site).join(); }"
  - { name: pause, type: control.wait, duration: 50 }
  - { name: pay, type: action.http, with: { method: POST, url: $HTTP/write, body: { run: "{{ input.run }}", site: "80" } } }
output: { total: "{{ steps.total.output }}", paid: "{{ steps.pay.output.body }}" }`,
};

/** How many calls the budget of stage 1 allows. */
export const caps = { Capped: 9, Raced: 21 };

/** What the interrupted call of a wait would have given. */
export function resultOf({ input }) {
  return input.url ? { status: 200, body: { site: input.body.site } } : { site: input.site };
}

/** Has the mocks answer, and note each request in `books` under its run. */
export function serve({ http, model }, books, random, arrivals) {
  const note = async (run, site, kind) => {
    books.set(run, [...(books.get(run) ?? []), { site, kind, at: Date.now() }]);
    arrivals.emit('request');
    await sleep(random() < 0.1 ? 400 : 10);
    return { site };
  };
  http.on('/read', ({ query }) => note(query.run, query.site, 'read'));
  http.on('/write', ({ body }) => note(body.run, body.site, 'write'));
  model.replies(async ({ system, messages }) => {
    const round = messages.filter(({ role }) => role === 'assistant').length;
    await note(system.match(/run (\S+)/)[1], `${round + 1}0`, 'model');
    const calls = [
      ['Get', { site: `${round + 1}5.0` }],
      ['Post', { site: `${round + 1}5.1` }],
    ];
    return round < 2 ? { calls } : 'Filed';
  });
}
