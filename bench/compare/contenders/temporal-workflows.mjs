import { continueAsNew, proxyActivities } from '@temporalio/workflow';
import pMap from 'p-map';
import { documentText, fanOutWidth, fields, openingMessages, transforms } from '../work.mjs';

const activities = proxyActivities({ startToCloseTimeout: '1 minute' });

/** 10,000 activities do not fit in one history. */
const itemsPerHistory = 1000;

export async function fanOut({ size, done = [] }) {
  const items = Array.from({ length: Math.min(itemsPerHistory, size - done.length) }, (_, i) => done.length + i);
  const results = done.concat(await pMap(items, (n) => activities.next('GET', n), { concurrency: fanOutWidth }));
  return results.length < size ? continueAsNew({ size, done: results }) : results;
}

async function readField(field) {
  let text = await activities.extract(field, documentText);
  for (const index of transforms.keys()) text = await activities.transform(index, text);
  return [field, text];
}

export async function document() {
  return Object.fromEntries(await pMap(fields, readField, { concurrency: 1 }));
}

export async function documentByHand() {
  return Object.fromEntries(await Promise.all(fields.map(readField)));
}

export async function steps({ size }) {
  let n = 1;
  for (let done = 0; done < size; done += 2) n = await activities.reshape(n, await activities.isLarge(n));
  return n;
}

export async function agent({ size }) {
  const messages = openingMessages(size);
  for (;;) {
    const reply = await activities.think(messages);
    if (!reply.tool_calls.length) return reply.content;
    messages.push(reply, ...(await Promise.all(reply.tool_calls.map((call) => activities.useTool(call)))));
  }
}

export async function chain({ size, method }) {
  let n = 0;
  for (let done = 0; done < size; done++) n = await activities.next(method, n);
  return n;
}
