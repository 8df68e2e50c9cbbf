import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ground } from '../../src/activities/documents/grounding/ground.ts';

function locate(value: string | number | boolean, text: string, quote?: string) {
  const [{ confidence, source_span }] = ground(text, [{ path: 'field', value, quote }]);
  if (source_span) expect(text.slice(source_span.start, source_span.end)).toBe(source_span.text);
  return [confidence, source_span?.text];
}

test('a two-digit year is from 1970 to 2069', () => {
  expect(locate('2069-03-04', 'due 4.3.69')).toEqual(['high', '4.3.69']);
  expect(locate('1970-03-04', 'born 4.3.70')).toEqual(['high', '4.3.70']);
});

describe('numbers', () => {
  test.each([
    [1234.5, 'Total: $1,234.50.', '1,234.50'],
    [1234.5, 'Summe 1.234,50 €', '1.234,50'],
    [1234.5, 'Total 1 234,50 €', '1 234,50'],
    [1234.5, 'Total 1\u202f234,50 €', '1\u202f234,50'],
    [1234.5, "CHF 1'234.50", "1'234.50"],
    [1234567, 'Rs 12,34,567', '12,34,567'],
    [1234, 'Paid 1,234 of 5,000.25', '1,234'],
    [1.234, 'Masse 1,234 kg zu 8,50 €', '1,234'],
    [-80, 'Credit -€80.00', '-€80.00'],
    [-80, 'Credit (80.00)', '80.00'],
    [-80, 'Saldo 80,00-', '80,00-'],
    [20, 'pages 10-20', '20'],
    [80, 'Delivery - 80.00', '80.00'],
    [0.19, 'VAT 19 %', '19 %'],
    [0.5, 'a dose of .5 ml', '.5'],
    [2_500_000, 'about $2.5 million', '2.5 million'],
    [12.5, 'pears,3,12.50,crate', '12.50'],
    [12.5, '2027-03-04,12.50', '12.50'],
    [2027, 'on 4 March 2027', '2027'],
    ['1234.50', 'Total 1,234.50', '1,234.50'],
  ])('%s is found in "%s"', (value, text, passage) => {
    expect(locate(value, text)).toEqual(['high', passage]);
  });

  test.each([
    [234.5, 'Total 1,234.50'],
    [12, 'Total 12.50'],
    [5, 'a dose of .5 ml'],
    [1250, 'Total 12.50'],
    [1.234, 'Paid 1,234 of 5,000.25'],
    [80, 'Credit -80.00'],
    [-80, 'Total 80.00'],
    [4, 'on 04/03/2027'],
    ['250', 'Total 1,250.00'],
    ['123450', 'Total 1,234.50'],
  ])('%s is not found in "%s"', (value, text) => {
    expect(locate(value, text)).toEqual(['low', undefined]);
  });

  test('a separator that the text leaves open gives medium', () => {
    expect(locate(1234, 'Weight 1.234')).toEqual(['medium', '1.234']);
  });

  test('any amount is found as any locale prints it, and its neighbour is not', () => {
    const locales = fc.constantFrom('en-US', 'de-DE', 'fr-FR', 'de-CH', 'en-IN', 'sv-SE', 'pt-BR');
    const property = fc.property(fc.integer({ min: -1e11, max: 1e11 }), locales, (cents, locale) => {
      const text = `Total ${(cents / 100).toLocaleString(locale, { minimumFractionDigits: 2 })} due`;
      expect(locate(cents / 100, text)[0]).toBe('high');
      expect(locate((cents + 1) / 100, text)[0]).toBe('low');
    });
    fc.assert(property, { seed: 7, numRuns: 300 });
  });
});

describe('dates', () => {
  test.each([
    'March 4, 2027',
    'Mar. 4th 2027',
    '4th of March 2027',
    '4 MARCH 2027',
    '04-Mar-27',
    '04MAR2027',
    '4. März 2027',
    '4 de marzo de 2027',
    '4 marca 2027',
    '04.03.2027',
    '4. 3. 2027',
    '2027/03/04',
    '2027年3月4日',
  ])('2027-03-04 is found as "%s", and the day after is not', (written) => {
    expect(locate('2027-03-04', `Issued ${written}, net 30`)).toEqual(['high', written]);
    expect(locate('2027-03-05', `Issued ${written}, net 30`)).toEqual(['low', undefined]);
  });

  test('another date in the text settles whether the day comes first', () => {
    expect(locate('2027-03-04', 'Issued 04/03/2027')).toEqual(['medium', '04/03/2027']);
    expect(locate('2027-03-04', 'Issued 04/03/2027, due 25/03/2027')).toEqual(['high', '04/03/2027']);
    expect(locate('2027-03-04', 'Issued 04/03/2027, due 04/25/2027')).toEqual(['low', undefined]);
  });

  test('a date in words is found in figures', () => {
    expect(locate('March 4, 2027', 'Issued 2027-03-04')).toEqual(['high', '2027-03-04']);
  });

  test('a time of day is not vouched for by its date', () => {
    expect(locate('2027-03-04T09:30:00Z', 'Issued 4 March 2027')).toEqual(['medium', '4 March 2027']);
  });
});

describe('text', () => {
  test.each([
    ['Harbour Crates Ltd.', 'From Harbour Crates Ltd., Dock 4', 'high', 'Harbour Crates Ltd.'],
    ['Harbour Crates', 'HARBOUR\n  CRATES', 'high', 'HARBOUR\n  CRATES'],
    ['DE02120300000000202051', 'IBAN DE02 1203 0000 0000 2020 51', 'high', 'DE02 1203 0000 0000 2020 51'],
    ['5550100123', 'Call 555 0100 123', 'high', '555 0100 123'],
    ['東京都', '住所は東京都港区です', 'high', '東京都'],
    ['€', 'Total 5 €', 'high', '€'],
    ['Cafe Sud', 'Café Süd', 'medium', 'Café Süd'],
    ['INV2041', 'No. INV-2041', 'medium', 'INV-2041'],
    ['Lantern Freight Company', 'by Lantem Freight Company, who', 'medium', 'Lantem Freight Company'],
    ['Order INV-2042 for pear crates', 'Order INV-2041 for pear crates', 'low', undefined],
    ['250 kg', 'Load 1,250 kg', 'low', undefined],
    ['art', 'Spare parts', 'low', undefined],
    ['', 'Anything', 'low', undefined],
  ])('"%s" in "%s" is %s', (value, text, confidence, passage) => {
    expect(locate(value, text)).toEqual([confidence, passage]);
  });

  test('a quote counts only if the text holds it', () => {
    expect(locate(true, 'Paid in full.', 'paid in full')).toEqual(['medium', 'Paid in full']);
    expect(locate(true, 'Still open.', 'paid in full')).toEqual(['low', undefined]);
  });
});

test('a repeated value is placed in its own row of a long table', () => {
  const rows = Array.from({ length: 5000 }, (_, row) => `Crate K${row}X 9.75 and the remainder of this row\n`);
  const leaves = rows.flatMap((_, row) => [
    { path: `${row}.name`, value: `Crate K${row}X` },
    { path: `${row}.price`, value: 9.75 },
  ]);
  const found = ground(rows.join(''), leaves);
  expect(found.filter(({ confidence }) => confidence !== 'high')).toEqual([]);
  const gaps = rows.map(
    (_, row) => Number(found[2 * row + 1].source_span?.start) - Number(found[2 * row].source_span?.end),
  );
  expect(new Set(gaps)).toEqual(new Set([1]));
});
