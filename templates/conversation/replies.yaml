# Played in place of a model. The first entry that fits a request is its reply.
Replies:
  - When: { Prompt: refund }
    Json: { Topic: refund }
  - When: { Prompt: order }
    Json: { Topic: delivery }
  - Json: { Topic: other }
  - When: { Result: "true" }
    Text: Your refund is approved, and will reach you within five days.
  - When: { Result: "false" }
    Text: I am sorry, but we cannot refund this order.
  - Text: Orders arrive within three working days. Is there anything else that I can do for you?
