# Plays replies.yaml in place of a model, so that the example runs with no key. STEPWELL_MODEL overrides it.
Providers:
  scripted: { Kind: Scripted, Replies: replies.yaml }
Models:
  Default: scripted/support
Tools: tools.ts
