# Two agents argue both sides of a question from a set of notes, until a judge is content or the money runs out.
#
#   stepwell run workflow.yaml --set Prompt="Should the bakery switch to electric ovens?"
Workflow: Research
Description: Weighs a proposal against the evidence, for at most 25 cents of research.
Triggers:
  - New: Ask
    Schema:
      type: object
      required: [Prompt]
      properties:
        Prompt: { type: string }
Operations:
  - Tool: Search
    Locator: module://searchNotes
  - Agent: Advocate
    Instructions: Find the strongest evidence for the proposal. Name each note that you use.
    Operations: [Search]
    Rounds: 4
  - Agent: Sceptic
    Instructions: Find the strongest evidence against the proposal. Name each note that you use.
    Operations: [Search]
    Rounds: 4
# The research has a cap of its own inside the workflow's, so money is always left for the summary.
Budget: { Cost: 0.4 }
OnExhausted: BestEffort
Steps:
  - Scope: Evidence
    Budget: { Cost: 0.25 }
    OnExhausted: BestEffort
    Steps:
      - Supervise: Study
        Operations: [Advocate, Sceptic]
        Task: "{{ Trigger.Prompt }}"
        Judge: Each side backs its claim with a figure from a named note.
        Rounds: 3
        OnExhausted: BestEffort
  - DeliverResults
  - ModelCall: Summary
    Prompt: Weigh the evidence in one paragraph, and recommend.
    MaxTokens: 1000
