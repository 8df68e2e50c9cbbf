Replies:
  - { When: { Prompt: market }, Json: { Category: Groceries } }
  - { When: { Prompt: ferry }, Json: { Category: Transport } }
  - { When: { Prompt: noodle }, Json: { Category: Eating out } }
  - { Json: { Category: Other } }
