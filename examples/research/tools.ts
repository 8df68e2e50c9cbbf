import { defineTool } from 'stepwell';

/** Stands in for a search service. The notes are made up. */
const notes = [
  { name: 'energy-audit', text: 'Electric deck ovens would cut the energy bill by 3,100 a year.' },
  { name: 'wiring-quote', text: 'Electric ovens need a new supply line, which costs 14,000.' },
  { name: 'flour-prices', text: 'Flour has risen by 6% since the spring.' },
];

export const searchNotes = defineTool({
  description: 'Finds the notes that hold a word.',
  idempotent: true,
  input: { type: 'object', required: ['word'], properties: { word: { type: 'string' } } },
  run: ({ word }) => notes.filter(({ text }) => text.toLowerCase().includes(word.toLowerCase())),
});
