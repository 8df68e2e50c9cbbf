Workflow: Hello
Description: Splits a bill. The model reads the request and words the answer; a script does the arithmetic.
Triggers:
  - New: Ask
    Schema:
      type: object
      properties:
        Prompt:
          { type: string, default: "Dinner came to 138.60 for four of us, and we want to tip 15%. What does each pay?" }
Instructions: You help friends split a bill. Take every figure from the calculation, and answer in one sentence.
Operations:
  - Tool: Script
    Locator: embedded://transform.script
Budget: { Calls: 2, Rounds: 4 }
OnExhausted: BestEffort
Steps:
  - ModelCall: Bill
    Schema:
      type: object
      required: [Total, People, TipPercent]
      properties:
        Total: { type: number }
        People: { type: integer, minimum: 1 }
        TipPercent: { type: number }
  - ExecuteTool: Split
    Operations: [Script]
    Input:
      inputs:
        total: { Field: Bill.Total }
        people: { Field: Bill.People }
        tip: { Field: Bill.TipPercent }
      function: |
        function script(total: number, people: number, tip: number): { withTip: number; each: number } {
          const cents = Math.round(total * (100 + tip));
          return { withTip: cents / 100, each: Math.ceil(cents / people) / 100 };
        }
  - DeliverResults: HandOver
