import { formatDuration } from '../../src/plan/duration.ts';

const relative = new Intl.RelativeTimeFormat('en', { style: 'short' });
const money = new Intl.NumberFormat('en', { style: 'currency', currency: 'USD', maximumSignificantDigits: 3 });
const units = [['day', 86_400_000] as const, ['hour', 3_600_000] as const, ['minute', 60_000] as const];

export function count(amount: number): string {
  return Math.round(amount).toLocaleString('en');
}

export function counted(amount: number, noun: string): string {
  return `${count(amount)} ${noun}${amount === 1 ? '' : 's'}`;
}

export function dollars(amount: number | null): string {
  if (amount === null) return '–';
  return amount < 0.1 ? money.format(amount) : `$${amount.toFixed(2)}`;
}

export function duration(ms: number): string {
  const grain = ms < 1000 ? 1 : ms < 60_000 ? 100 : ms < 3_600_000 ? 1000 : 60_000;
  return formatDuration(Math.round(Math.max(ms, 0) / grain) * grain);
}

export function ago(time: string): string {
  const ms = Date.now() - Date.parse(time);
  const unit = units.find(([, size]) => ms >= size);
  return unit ? relative.format(-Math.floor(ms / unit[1]), unit[0]) : 'just now';
}

export function shortVersion(version: string): string {
  return version.slice(0, 8);
}
