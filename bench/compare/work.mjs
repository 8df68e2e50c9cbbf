// What the workloads compute, for the peers and for the expected results. Temporal bundles it into its sandbox.

export const fanOutWidth = 64;

export const fields = ['supplier', 'buyer', 'carrier', 'port'];
export const documentText = 'Harbour Crates ships pine crates and pallet wrap to the north dock. '.repeat(30);

/** Each field's value goes through all five. `liquid` is the same transform as Stepwell's file writes it. */
export const transforms = [
  { liquid: 'strip', apply: (text) => text.trim() },
  { liquid: 'downcase', apply: (text) => text.toLowerCase() },
  { liquid: 'remove: "the "', apply: (text) => text.replaceAll('the ', '') },
  { liquid: 'replace: " ", "-"', apply: (text) => text.replaceAll(' ', '-') },
  { liquid: 'prepend: "#"', apply: (text) => `#${text}` },
];

export const isLarge = (n) => n > 500;
export const reshape = (n, large) => (large ? n - 377 : n * 2 + 1);

export const agentTask = (pages) => `Read ${pages} pages`;
export const agentInstructions = 'Read the pages that you are asked to, one at a time.';
export const pageSchema = { type: 'object', properties: { page: { type: 'integer' } }, required: ['page'] };
export const fieldSchema = (field) => ({
  type: 'object',
  properties: { [field]: { type: 'string' } },
  required: [field],
});
export const openingMessages = (pages) => [
  { role: 'system', content: agentInstructions },
  { role: 'user', content: agentTask(pages) },
];
