import type { Config } from '../../config/config.ts';
import { excerpt } from './secrets.ts';

/** A URL for a message: its user, password and query may be credentials. */
export function shownUrl(url: URL, config: Config): string {
  return excerpt(config, url.origin + url.pathname, 200);
}

/** Such as ` to https://example.com/a`; empty for what is not a web address. */
export function toAddress(address: unknown, config: Config): string {
  const url = typeof address === 'string' ? URL.parse(address) : null;
  return url?.host ? ` to ${shownUrl(url, config)}` : '';
}
