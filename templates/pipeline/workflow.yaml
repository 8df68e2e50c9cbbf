# yaml-language-server: $schema=schemas/pipeline.json
#
#   stepwell run workflow.yaml
#   stepwell run workflow.yaml --set message="Please send 500 oak shelves to Leeds."    waits for a review
name: orders
description: Reads an order from a message, and has a person check a large one.
triggerMethods: [{ type: manual }, { type: api }]
inputs:
  - name: message
    type: string
    description: What the customer wrote.
    default: Please send 12 oak shelves to Leeds.
settings:
  budget: { Rounds: 4, Tokens: 20000 }
  onExhausted: Wait
steps:
  - name: order
    type: ai.extract
    with:
      input: "{{ input.message }}"
      schema:
        type: object
        required: [item, quantity, city]
        properties:
          item: { type: string }
          quantity: { type: integer }
          city: { type: string }

  - name: confirm
    type: control.human_review
    with:
      data: "{{ steps.order.output }}"
      metadataFrom: ai.extract
      instructions: "Is this large order right? The customer wrote: {{ input.message }}"
      selection: { mode: explicit }
      fieldMetadata:
        /quantity: { review: "{% if steps.order.output.quantity > 100 %}always{% else %}auto{% endif %}" }
output: "{{ steps.confirm.output }}"
