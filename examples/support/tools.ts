import { defineTool } from 'stepwell';

/** Stands in for the shop's database. */
const orders = [
  { id: 'A-1042', customer: 'c-204', item: 'kettle', price: 64, state: 'delivered' },
  { id: 'A-1057', customer: 'c-204', item: 'whisk', price: 9, state: 'in transit' },
];

function orderOf(customer: string, id: string): (typeof orders)[number] {
  const order = orders.find((one) => one.id === id && one.customer === customer);
  if (!order) throw new Error(`This customer has no order ${id}.`);
  return order;
}

export const findOrder = defineTool({
  description: "Gives one of the customer's orders.",
  idempotent: true,
  input: {
    type: 'object',
    required: ['customer', 'order'],
    properties: { customer: { type: 'string' }, order: { type: 'string' } },
  },
  run: ({ customer, order }) => orderOf(customer, order),
});

export const refund = defineTool({
  description: 'Pays money back for an order.',
  input: {
    type: 'object',
    required: ['customer', 'order', 'amount'],
    properties: { customer: { type: 'string' }, order: { type: 'string' }, amount: { type: 'number' } },
  },
  run({ customer, order, amount }, { idempotencyKey }) {
    if (amount > orderOf(customer, order).price) throw new Error('That is more than the order cost.');
    // A real tool would pass the key on to the payment provider.
    return { refunded: amount, reference: idempotencyKey.slice(0, 8) };
  },
});
