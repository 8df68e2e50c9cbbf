# The two sample invoices have recorded replies, so no key is needed. For your own, set STEPWELL_MODEL.
Providers:
  scripted: { Kind: Scripted, Replies: replies.yaml }
Models:
  Default: scripted/invoices
