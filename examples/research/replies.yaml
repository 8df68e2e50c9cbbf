Replies:
  # The judge.
  - When: { Conversation: "14,000" }
    Json: { Done: true, Score: 0.9, Feedback: Both sides have a figure. }
  - Json: { Done: false, Score: 0.4, Feedback: The case against has no figure. }
  # The agents.
  - When: { Instructions: for the proposal, Conversation: "3,100" }
    Text: They would save 3,100 a year (energy-audit).
  - When: { Instructions: for the proposal }
    Calls:
      - { Operation: Search, Input: { word: bill } }
  - When: { Instructions: against the proposal, Result: supply line }
    Text: The new supply line costs 14,000 (wiring-quote).
  - When: { Instructions: against the proposal, Prompt: no figure }
    Calls:
      - { Operation: Search, Input: { word: costs } }
  - When: { Instructions: against the proposal }
    Text: Installing them is likely to be dear.
  # The summary.
  - Text: The ovens save 3,100 a year and cost 14,000 to wire in, so they pay back in under five years. Switch if the lease runs longer than that.
