import { expect } from 'vitest';
import { Reply } from '../support/stepwell.ts';

export const secrets = { PARCELS_TOKEN: 'parcels-token', DESK_TOKEN: 'desk-token' };

const file = (filename, text) => ({ filename, bytes: Buffer.from(text) });
const page = { '/page': new Reply(200, 'Version 2 drops the old flags.') };
const answered = { Content: 'OK' };

/**
 * How to run each workflow of the manual, by its name: the request, what the mocks reply, the answer to its wait and
 * its output. Each takes the URL of the mock server, which also stands in for every host under example.com.
 */
export const rehearsals = {
  Returns: () => ({
    input: { Prompt: 'Order 4471 arrived broken' },
    replies: [{ calls: [['Refund', { order: '4471' }]] }, 'OK'],
    answer: {},
    output: answered,
  }),
  ReleaseNotes: (url) => ({
    input: { Prompt: 'What breaks?', Changelog: `${url}/page` },
    http: page,
    output: answered,
  }),
  Expense: () => ({
    input: { Prompt: '640 for a train' },
    replies: [{ json: { Amount: 640, Purpose: 'a train' } }],
    answer: { Approved: false },
    output: { Amount: 640, Approved: false },
  }),
  Parcels: () => ({
    input: { Prompt: 'Send P1 to the office', Customer: 'c7' },
    replies: [{ calls: [['Redirect', { parcel: 'P1', address: 'The office' }]] }, 'OK'],
    answer: {},
    output: answered,
  }),
  Sectors: () => ({
    input: { Companies: ['A', 'B'] },
    replies: [{ json: { Name: 'Rail' } }],
    output: ['Rail', 'Rail'],
  }),
  Briefing: () => ({
    input: { Prompt: 'A four-day week' },
    replies: [(request) => (request.response_format ? { json: { Done: true, Score: 1, Feedback: '' } } : 'OK')],
    output: answered,
  }),
  Digest: (url) => ({ input: { Urls: [`${url}/page`] }, http: page, output: answered }),
  Notes: () => ({ input: { Prompt: 'What do I drink?', User: 'u1' }, output: answered }),
  CloseTicket: () => ({ input: { Ticket: '88' }, output: { state: 'closed' } }),
  'parcel-quote': () => ({
    input: { postcode: '4021', kilos: [1.5, 3] },
    http: { '/zones/4021': { served: true, centsPerKilo: 100 }, '/fuel': { cents: 20 } },
    output: { cents: 490 },
  }),
  'sort-mail': () => ({
    input: { letters: ['Two shelves, please.'] },
    replies: [{ json: { label: 'order', confidence: 'high', reason: 'It asks for goods.' } }],
    output: ['order'],
  }),
  receipt: () => ({
    files: { scan: file('scan.txt', 'Corner Shop\nTotal 84.50') },
    replies: [{ json: { shop: 'Corner Shop', total: 48.5 } }],
    answer: { edits: { '/total': 84.5 } },
    output: { shop: 'Corner Shop', total: 84.5 },
  }),
  timesheet: () => ({ input: { hours: [8, 7], rate: 20 }, output: { total: 300 } }),
  'lease-facts': () => ({
    files: { lease: file('lease.txt', 'The rent is 950 a month.') },
    replies: [{ json: { rent: 950, ends: null } }],
    output: { rent: 950, passage: expect.stringContaining('950') },
  }),
  'reorder-list': () => ({
    files: { stock: file('stock.csv', 'Item,In stock\nBolts,4\nNuts,90\n') },
    output: { file: expect.any(String) },
  }),
  'delivery-note': () => ({
    input: { text: 'Shipped on 3.2.2027: 4 kg and 12.5 kg' },
    output: { shipped: '2027-02-03', heaviest: 12.5 },
  }),
};
