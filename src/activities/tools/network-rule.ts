import ipaddr from 'ipaddr.js';
import type { ToolContext } from '../tool-context.ts';

const globalUnicast = ipaddr.IPv6.parseCIDR('2000::/3');
const nat64 = ipaddr.IPv6.parseCIDR('64:ff9b::/96');

/** Whether an IP address is on the public internet. An IPv4 address carried in an IPv6 one is judged as itself. */
export function isPublicAddress(address: string): boolean {
  if (!ipaddr.isValid(address)) return false;
  const parsed = ipaddr.parse(address);
  if (parsed instanceof ipaddr.IPv4) return parsed.range() === 'unicast';
  if (parsed.isIPv4MappedAddress() || parsed.match(nat64)) {
    return isPublicAddress(parsed.toByteArray().slice(12).join('.'));
  }
  return parsed.match(globalUnicast) && parsed.range() === 'unicast';
}

/** Whether a URL may be reached even if it is not public. A host in `hosts` may name a port, and then holds for it alone. */
export function isTrusted(url: URL, { hosts, origins }: ToolContext['trust']): boolean {
  const port = url.port || (url.protocol === 'https:' ? '443' : '80');
  const names = [url.hostname, url.hostname.replace(/^\[|\]$/g, ''), `${url.hostname}:${port}`];
  // A site that the author wrote as http may send its visitors on to https.
  const beforeUpgrade = url.port ? url.origin : `http://${url.hostname}`;
  return (
    origins.some((origin) => origin === url.origin || origin === beforeUpgrade) ||
    hosts.some((host) => names.includes(host.toLowerCase()))
  );
}
