# Played in place of a model. The first entry that fits a request is its reply.
Replies:
  - When: { Prompt: 500 oak shelves }
    Json: { item: oak shelves, quantity: 500, city: Leeds }
  - When: { Prompt: 12 oak shelves }
    Json: { item: oak shelves, quantity: 12, city: Leeds }
