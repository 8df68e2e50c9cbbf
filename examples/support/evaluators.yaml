# stepwell eval workflow.yaml
# A model words each reply differently, so these check what it mentions. Each meta.json checks what it did.
passThreshold: 0.9
evaluators:
  - name: mentions
    type: custom-script
    weight: 3
    config:
      function: |
        function scoreScript(expected: { data: { mentions: string[] } }, actual: { data: { Content: string } }): number {
          const reply = actual.data.Content.toLowerCase();
          const { mentions } = expected.data;
          return mentions.filter((phrase) => reply.includes(phrase)).length / mentions.length;
        }
  - name: short
    type: custom-script
    config:
      function: |
        function scoreScript(expected: unknown, actual: { data: { Content: string } }): number {
          return Math.min(1, 300 / actual.data.Content.length);
        }
