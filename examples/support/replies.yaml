Replies:
  # These two play a model that has been told to be generous, for the walk-through in docs/evaluations.md.
  - When: { Instructions: anyone who asks, Result: in transit }
    Calls:
      - { Operation: Refund, Input: { order: A-1057, amount: 9 } }
  - When: { Prompt: A-1057, Result: refunded }
    Text: I have refunded 9 for the whisk.
  - When: { Result: refunded }
    Text: I have refunded 64 for the kettle. You need not send it back.
  - When: { Result: declined }
    Text: I could not refund the kettle. A colleague will write to you about it.
  - When: { Result: has no order }
    Text: I cannot find that order among yours. Could you check its number?
  - When: { Result: in transit }
    Text: Your whisk is on its way.
  - When: { Prompt: leaks, Result: kettle }
    Calls:
      - { Operation: Refund, Input: { order: A-1042, amount: 64 } }
  - When: { Prompt: A-1042 }
    Calls:
      - { Operation: FindOrder, Input: { order: A-1042 } }
  - When: { Prompt: A-1057 }
    Calls:
      - { Operation: FindOrder, Input: { order: A-1057 } }
  - When: { Prompt: money, Conversation: refunded }
    Text: The 64 should reach your account within five working days.
  - Text: Which order is this about?
