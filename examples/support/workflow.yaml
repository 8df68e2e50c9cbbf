# A support agent. It looks up a customer's orders, and a person approves any refund above 50.
#
#   stepwell run workflow.yaml --set Customer=c-204 --set Prompt="The kettle from order A-1042 leaks."
#   stepwell answer <run> --value '{}'
#   stepwell send <run> --set Prompt="When will the money arrive?"
Workflow: Support
Description: Answers a customer about their orders, and refunds damaged goods.
Triggers:
  - New: Ask
    Schema:
      type: object
      required: [Prompt, Customer]
      properties:
        Prompt: { type: string }
        Customer: { type: string, description: The signed-in customer's id. }
  - Continue: FollowUp
    Schema:
      type: object
      required: [Prompt]
      properties:
        Prompt: { type: string }
Instructions: >
  You help the customers of a kitchenware shop. Look an order up before you say anything about it.
  Refund only goods that arrived damaged, and only their price. Keep replies short.
Operations:
  - Tool: FindOrder
    Locator: module://findOrder
    # The model cannot ask about anybody else's orders.
    Bind: { customer: { Field: Run.Opening.Customer } }
  - Tool: Refund
    Locator: module://refund
    Bind: { customer: { Field: Run.Opening.Customer } }
    Approval: { GreaterThan: [{ Field: Feed.amount }, 50] }
Budget: { Calls: 6, Rounds: 6 }
OnExhausted: { Return: I could not settle this. A colleague will write to you. }
Steps:
  - Repeat: Work
    Rounds: 8
    Steps:
      - ModelCall: Reply
        Operations: [FindOrder, Refund]
      - Exit:
        When: { IsEmpty: { Field: Reply.ToolCalls } }
      - ExecuteModelToolCall
      - DeliverResults
