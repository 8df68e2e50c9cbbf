Workflow: Double
Triggers:
  - New: Start
    Schema: { type: object, required: [n], properties: { n: { type: number } } }
Operations:
  - Tool: Twice
    Locator: module://twice
Steps:
  - ExecuteTool: Result
    Operations: [Twice]
Output:
  Value: { Field: Result }
