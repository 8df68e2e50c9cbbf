Replies:
  - When: { Prompt: HC-2041 }
    Json:
      supplier: Harbour Crates Ltd
      number: HC-2041
      date: "2026-03-04"
      lines:
        - { item: Pine crate, quantity: 120, amount: 1020 }
        - { item: Pallet wrap, quantity: 6, amount: 87 }
      tax: 221.4
      total: 1328.4
  - When: { Prompt: HC-2077 }
    Json:
      supplier: Harbour Crates Ltd
      number: HC-2077
      date: "2026-04-17"
      lines:
        - { item: Pine crate, quantity: 40, amount: 340 }
      tax: 68
      total: 480
