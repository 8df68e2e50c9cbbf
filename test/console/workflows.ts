export const chat = `
Workflow: Chat
Triggers: [{ New: Ask }, { Continue: FollowUp }]
Budget: { Rounds: 4 }
OnExhausted: BestEffort
Steps:
  - ModelCall: Reply
`;

export const expense = `
Workflow: Expense
Triggers:
  - New: Claim
    Schema:
      type: object
      required: [Purpose, Lines]
      properties:
        Purpose: { type: string, minLength: 3 }
        Currency: { enum: [EUR, GBP], default: EUR }
        Lines: { type: array, items: { type: object, required: [Amount], properties: { Amount: { type: number } } } }
        Card: { type: object, required: [Number], properties: { Number: { type: string } } }
Steps:
  - Wait: Decision
    Question: Pay for {{ Trigger.Purpose }}?
    Schema: { type: object, required: [Approved], properties: { Approved: { type: boolean }, Note: { type: string } } }
Output: { Value: { Field: Decision } }
`;

export const receipt = `
name: receipt
inputs:
  - { name: scan, type: file }
  - { name: total, type: number, default: 12 }
steps:
  - name: confirm
    type: control.human_review
    with:
      data: { shop: Corner Shop, total: '{{ input.total }}', tax: null }
      schema: { type: object, properties: { total: { type: number, minimum: 0 }, tax: { type: number } } }
      selection: { mode: explicit, include: [/total] }
  - name: sheet
    type: transform.json-to-xlsx
    with: { filename: receipt.xlsx, sheets: [{ name: Receipt, columns: [{ key: total }], rows: ['{{ steps.confirm.output }}'] }] }
output: '{{ steps.confirm.output }}'
`;

export const fetching = `# Fetches two things.
name: fetching
steps:
  - name: first   # the quick one
    type: action.http
    with: { url: '$HTTP/first' }

  - name: second
    type: action.http
    dependsOn: [first]
    with: { url: '$HTTP/second' }
  - name: report
    type: action.http
    with: { url: '$HTTP/report', method: POST }
`;

export const wide = `
name: wide
inputs: [{ name: items, type: array }]
steps:
  - name: each
    type: control.foreach
    items: '{{ input.items }}'
    as: n
    steps:
      - { name: copy, type: transform.set, with: { fields: { value: 'item {{ n }}' } } }
output: '{{ steps.each.output.count }}'
`;

export const payment = `
Workflow: Payment
Triggers: [{ New: Ask }]
Operations:
  - Tool: Pay
    Locator: $HTTP/pay
    Approval: true
    Returns: { type: object, required: [receipt, paid], properties: { receipt: { type: string }, paid: { type: boolean } } }
Steps:
  - { ExecuteTool: Paid, Operations: [Pay], Input: { account: A-17 } }
Output: { Value: { Field: Paid } }
`;
