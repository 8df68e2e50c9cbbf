# yaml-language-server: $schema=schemas/stepwell.json
Providers:
  scripted: { Kind: Scripted, Replies: replies.yaml }
Models:
  # For a real model, write openai/<model id> and put OPENAI_API_KEY in .env. anthropic/, google/ and ollama/ work alike.
  Default: scripted/demo
