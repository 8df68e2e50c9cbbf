# stepwell run workflow.yaml --file note=note.png --file order=order.csv --out out
# Needs no model and no network: the scanned note is read by OCR on this machine.
name: deliveries
description: Compares a delivery note with its order, and lists what is missing or extra.
inputs:
  - { name: note, type: file, description: "The delivery note, as a PDF or a scan." }
  - { name: order, type: file, description: A CSV or XLSX file with the columns Article and Quantity. }
steps:
  # Neither of the first two steps mentions the other, so they run at once.
  - name: read-note
    type: ai.parse-v2
    with:
      input: "{{ input.note }}"
      policy: { imageReading: { order: [ocr] } }

  - name: read-order
    type: transform.xlsx-to-json
    with:
      input: "{{ input.order }}"
      columns:
        - { key: article, header: Article }
        - { key: quantity, header: Quantity }

  - name: find
    type: transform.regex-extract
    with:
      input: "{{ steps.read-note.output }}"
      flags: im
      fields:
        number: { pattern: 'Delivery note (\d+)' }
        lines: { pattern: '^(\d{5} .* \d+) pcs', max: all, select: all }

  - name: is-a-note
    type: control.fail
    condition: "{{ steps.find.output._unmatched.size > 0 }}"
    message: The file does not read as a delivery note.

  - name: compare
    type: transform.script
    with:
      inputs:
        lines: "{{ steps.find.output.lines }}"
        order: "{{ steps.read-order.output.rows }}"
      function: |
        type Row = { article: string; ordered: number; delivered: number };

        function script(lines: string[], order: { article: unknown; quantity: unknown }[]): { differences: Row[] } {
          const rows = new Map<string, Row>();
          const rowOf = (article: string): Row => {
            if (!rows.has(article)) rows.set(article, { article, ordered: 0, delivered: 0 });
            return rows.get(article)!;
          };
          for (const { article, quantity } of order) rowOf(String(article)).ordered += Number(quantity);
          for (const words of lines.map((line) => line.split(' '))) rowOf(words[0]).delivered += Number(words.at(-1));
          return { differences: [...rows.values()].filter((row) => row.ordered !== row.delivered) };
        }

  - name: report
    type: transform.json-to-xlsx
    if: "{{ steps.compare.output.differences.size > 0 }}"
    with:
      filename: differences.xlsx
      columns:
        - { key: article, header: Article }
        - { key: ordered, header: Ordered }
        - { key: delivered, header: Delivered }
      rows: "{{ steps.compare.output.differences }}"
output:
  note: "{{ steps.find.output.number }}"
  differences: "{{ steps.compare.output.differences }}"
