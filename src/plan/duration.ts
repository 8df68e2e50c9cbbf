const unitMs = { w: 604_800_000, d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 };
const amount = '(\\d+(?:[.,]\\d+)?)';

/** Years and months have no fixed length, so neither form has them. */
const forms = [
  `^P(?=.)(?:${amount}W)?(?:${amount}D)?(?:T(?=.)(?:${amount}H)?(?:${amount}M)?(?:${amount}S)?)?$`,
  `^(?=.)(?:${amount}w ?)?(?:${amount}d ?)?(?:${amount}h ?)?(?:${amount}m ?)?(?:${amount}s ?)?(?:${amount}ms)?$`,
].map((form) => new RegExp(form));

/** The milliseconds of `PT5M`, `P2D`, `30s` or `1h 30m`; undefined for anything else. */
export function parseDuration(text: string): number | undefined {
  const match = forms.map((form) => form.exec(text.trim())).find(Boolean);
  if (!match) return undefined;
  const parts = Object.values(unitMs).map((ms, i) => ms * Number(match[i + 1]?.replace(',', '.') ?? 0));
  const total = Math.round(parts.reduce((sum, part) => sum + part));
  return Number.isSafeInteger(total) ? total : undefined;
}

/** Such as `250ms`, `1.5s` or `1h 30m`, which `parseDuration` reads back. */
export function formatDuration(ms: number): string {
  let left = Math.round(ms);
  if (left < unitMs.s) return `${left}ms`;
  const parts: string[] = [];
  for (const unit of ['d', 'h', 'm'] as const) {
    if (left >= unitMs[unit]) parts.push(`${Math.floor(left / unitMs[unit])}${unit}`);
    left %= unitMs[unit];
  }
  if (left) parts.push(`${left / unitMs.s}s`);
  return parts.join(' ');
}
