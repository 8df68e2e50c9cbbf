const entities: Record<string, string> = { '&': 'amp', '<': 'lt', '>': 'gt', '"': 'quot', "'": 'apos' };
const shortEscapes: Record<string, string> = { '\n': 'n', '\r': 'r', '\t': 't' };

/** A shorter run of base64 would match by chance. */
const shortestBase64 = 8;

/** Matches any of the secrets as a server may echo it: plain, escaped for a URL, JSON, HTML or Markdown, or in base64. */
export function echoPattern(secrets: string[]): RegExp {
  const forms = new Set(secrets.flatMap((secret) => [secret, ...base64Forms(secret)]));
  // Longest first, so that a secret that starts with another is masked whole.
  const ordered = [...forms].sort((a, b) => b.length - a.length);
  return new RegExp(ordered.map((form) => [...form].map(spellings).join('')).join('|'), 'g');
}

/** Inside a longer text, such as `user:secret`, base64 depends on where the secret starts in a group of three bytes. */
function base64Forms(secret: string): string[] {
  const bytes = Buffer.from(secret);
  return (['base64', 'base64url'] as const)
    .flatMap((encoding) => [
      bytes.toString(encoding),
      ...[0, 1, 2].map((offset) =>
        Buffer.concat([Buffer.alloc(offset), bytes])
          .toString(encoding)
          .slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + bytes.length) * 4) / 3)),
      ),
    ])
    .filter((form) => form.length >= shortestBase64);
}

/** Encoders disagree on which characters to escape, so each character may take any of its spellings. */
function spellings(character: string): string {
  if (/[A-Za-z0-9]/.test(character)) return character;
  const units = character.split('').map((unit) => unit.charCodeAt(0).toString(16).padStart(4, '0'));
  const point = character.codePointAt(0) ?? 0;
  const bytes = [...Buffer.from(character)].map((byte) => byte.toString(16).padStart(2, '0'));
  const options = [
    bytes.map((byte) => `%(?:25)?${anyCase(byte)}`).join(''),
    units.map((unit) => `\\\\{1,2}u${anyCase(unit)}`).join(''),
    `&#(?:0{0,3}${point}|[xX]0{0,3}${anyCase(point.toString(16))});`,
    entities[character] && `&${entities[character]};`,
    shortEscapes[character] && `\\\\{1,2}${shortEscapes[character]}`,
    character === ' ' && '\\+',
    `\\\\{0,3}${units.map((unit) => `\\u${unit}`).join('')}`,
  ];
  return `(?:${options.filter(Boolean).join('|')})`;
}

function anyCase(hex: string): string {
  return hex.replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);
}
