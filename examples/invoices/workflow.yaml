# stepwell run workflow.yaml --file invoice=invoice.pdf --out out
# The lines of wrong-total.pdf do not add up, so that one waits for a person.
name: invoices
description: Turns an invoice into a spreadsheet, and asks a person when a figure is in doubt.
inputs:
  - { name: invoice, type: file, description: "A PDF, a scan or a Word file." }
steps:
  - name: read
    type: ai.parse-v2
    with:
      input: "{{ input.invoice }}"

  - name: facts
    type: ai.extract
    with:
      input: "{{ steps.read.output.text }}"
      schema:
        type: object
        required: [supplier, number, date, lines, total]
        properties:
          supplier: { type: string }
          number: { type: string }
          date: { type: string, format: date, description: The day of issue. }
          lines:
            type: array
            items:
              type: object
              required: [item, quantity, amount]
              properties:
                item: { type: string }
                quantity: { type: number }
                amount: { type: number, description: The price of the whole line. }
          tax: { type: number }
          total: { type: number, description: "The amount to pay, as printed." }

  - name: check
    type: transform.script
    with:
      inputs:
        lines: "{{ steps.facts.output.lines }}"
        tax: "{{ steps.facts.output.tax }}"
        total: "{{ steps.facts.output.total }}"
      function: |
        function script(lines: { amount: number }[], tax: number | null, total: number): { sum: number; review: 'auto' | 'always' } {
          const cents = (amount: number) => Math.round(amount * 100);
          const sum = lines.reduce((sum, line) => sum + cents(line.amount), cents(tax ?? 0));
          return { sum: sum / 100, review: sum === cents(total) ? 'auto' : 'always' };
        }

  # Waits only if the sum is off, or a value is not plainly in the invoice's text.
  - name: confirm
    type: control.human_review
    with:
      data: "{{ steps.facts.output }}"
      metadataFrom: ai.extract
      instructions: "Compare the marked fields with the invoice. Its lines and tax add up to {{ steps.check.output.sum }}."
      selection: { mode: confidence, threshold: high, missingConfidence: skip }
      fieldMetadata:
        /total: { review: "{{ steps.check.output.review }}" }

  - name: sheet
    type: transform.json-to-xlsx
    with:
      filename: invoice.xlsx
      sheets:
        - name: Invoice
          columns:
            - { key: supplier, header: Supplier }
            - { key: number, header: Number }
            - { key: date, header: Date, type: date }
            - { key: tax, header: Tax }
            - { key: total, header: Total }
          rows: ["{{ steps.confirm.output }}"]
        - name: Lines
          columns:
            - { key: item, header: Item }
            - { key: quantity, header: Quantity }
            - { key: amount, header: Amount }
          rows: "{{ steps.confirm.output.lines }}"
output:
  number: "{{ steps.confirm.output.number }}"
  total: "{{ steps.confirm.output.total }}"
  spreadsheet: "{{ steps.sheet.output.fileId }}"
