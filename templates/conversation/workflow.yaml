# yaml-language-server: $schema=schemas/conversation.json
#
#   stepwell run workflow.yaml
#   stepwell run workflow.yaml --set Prompt="I want a refund of 80"    waits for an approval
#   stepwell send RUN --set Prompt="Thank you"                         the next turn
Workflow: Support
Description: Answers a customer, and asks a person before it promises a refund.
Triggers:
  - New: Ask
    Schema:
      type: object
      properties:
        Prompt: { type: string, default: "When will my order arrive?" }
  - Continue: FollowUp
Instructions: You answer a shop's customers in two sentences at most. Promise a refund only if it was approved.
Budget: { Rounds: 4, Tokens: 20000 }
OnExhausted: { Return: I could not finish that. A colleague will take over. }
Steps:
  - ModelCall: Triage
    Instructions: Sort the customer's latest message.
    Attempts: 2
    Schema:
      type: object
      required: [Topic]
      properties:
        Topic: { enum: [delivery, refund, other] }
  - Branch: Route
    Cases:
      - Case: Refund
        When: { Equals: [{ Field: Triage.Topic }, refund] }
        Steps:
          - Wait: Approval
            Question: May we refund this customer?
            Input:
              Message: { Field: Trigger.Prompt }
            Schema:
              type: object
              required: [Approved]
              properties:
                Approved: { type: boolean }
          - DeliverResults: Decision
  - ModelCall: Reply
    Prompt: Write the reply to the customer.
