Replies:
  - When: { Prompt: "138.60" }
    Json: { Total: 138.6, People: 4, TipPercent: 15 }
  - When: { Conversation: "39.85" }
    Text: With the tip the bill is 159.39, so each of you pays 39.85.
