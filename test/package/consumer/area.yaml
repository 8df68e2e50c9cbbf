name: area
triggerMethods: [{ type: api }]
inputs: [{ name: sides, type: array, items: { type: number } }]
steps:
  - name: multiply
    type: transform.script
    with:
      inputs: { sides: "{{ input.sides }}" }
      function: "function script(sides: number[]): number { return sides[0] * sides[1]; }"
output: { area: "{{ steps.multiply.output }}" }
