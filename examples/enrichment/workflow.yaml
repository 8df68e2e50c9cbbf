# Sorts a list of bank statement lines into spending categories. Each merchant is paid for once a month, whichever run
# meets it first: run it twice, and the second run asks the model nothing.
#
#   stepwell run workflow.yaml --input-file statement.json
Workflow: Enrichment
Description: Adds a spending category to each line of a bank statement.
Triggers:
  - New: Statement
    Schema:
      type: object
      required: [Lines]
      properties:
        Lines:
          type: array
          items:
            type: object
            required: [Merchant, Amount]
            properties:
              Merchant: { type: string }
              Amount: { type: number }
Operations:
  # An agent has a conversation of its own, so each request holds one merchant and not the whole statement.
  - Agent: Categorise
    Instructions: Name the spending category of this merchant.
    Rounds: 1
    Schema:
      type: object
      required: [Category]
      properties:
        Category: { enum: [Groceries, Transport, Eating out, Other] }
Budget: { Calls: 5000, Tokens: 2000000 }
OnExhausted: BestEffort
Steps:
  - ForEach: Categories
    Items: { Field: Trigger.Lines }
    Concurrency: 8
    # A line that fails gets null, and the others go on.
    OnExhausted: BestEffort
    Steps:
      - Guard:
        Key: { Field: Item.Merchant }
        Ttl: P30D
        Step:
          AgentCall: Sort
          Operations: [Categorise]
          Task: "{{ Item.Merchant }}"
          Attempts: 2
Output:
  Value: { Field: Categories }
