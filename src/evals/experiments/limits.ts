import { Refusal } from '../../plan/refusal.ts';

export const experimentLimits = { repeat: 100, concurrency: 200, runs: 100_000 };

export function checkCount(key: 'repeat' | 'concurrency', count: number): void {
  const most = experimentLimits[key];
  if (Number.isInteger(count) && count >= 1 && count <= most) return;
  throw new Refusal('invalid_input', `${key} must be a whole number from 1 to ${most}.`);
}
