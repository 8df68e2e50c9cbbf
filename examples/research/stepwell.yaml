# Plays replies.yaml in place of a model, so that the example runs with no key. STEPWELL_MODEL overrides it.
Providers:
  scripted: { Kind: Scripted, Replies: replies.yaml }
Models:
  Default: scripted/research
# A Cost budget needs the price of every model under it, in dollars a million tokens.
Prices:
  scripted/research: { Input: 3, Output: 15 }
Tools: tools.ts
