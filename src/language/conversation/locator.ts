import type { Builtin } from '../../plan/builtins/definition.ts';
import { builtins } from '../../plan/builtins/registry.ts';
import { invokeWorkflowBuiltin } from '../../plan/builtins/reshape/invoke-workflow.ts';
import type { HeaderValue, Locator } from '../../plan/operation.ts';
import { closest, suggest } from '../../plan/suggest.ts';
import { checkSecret } from '../deployment.ts';
import type { CompileContext } from '../format.ts';
import type { YamlNode } from '../yaml-node.ts';

const forms = {
  embedded: 'embedded://<name>',
  http: 'http://<host>/<path>',
  https: 'https://<host>/<path>',
  mcp: 'mcp://<server>/<tool>',
  module: 'module://<name>',
  activity: 'activity://<task queue>/<type>',
};

const placeholder = /\{([^{}]+)\}/g;

export function embeddedName(locator: string | undefined): string | undefined {
  return locator?.startsWith('embedded://') ? locator.split('/').at(-1) : undefined;
}

export function builtinNamed(name: string): Builtin | undefined {
  return name === invokeWorkflowBuiltin.name ? invokeWorkflowBuiltin : builtins.get(name);
}

/** The input fields that a URL takes. */
export function placeholdersOf(url: string): string[] {
  return Array.from(url.matchAll(placeholder), ([, name = '']) => name);
}

export function readLocator(tool: YamlNode, context: CompileContext): Locator | undefined {
  const node = tool.get('Locator');
  if (node?.text === undefined) return undefined;
  const { diagnostics, deployment } = context;
  const refuse = (message: string, fix?: string, code = 'bad_locator'): undefined =>
    void diagnostics.error(node, code, message, fix);
  const [, scheme = '', rest = ''] = /^([\w+-]+):\/\/(.*)$/.exec(node.text) ?? [];
  if (scheme === 'http' || scheme === 'https') return readHttp(tool, node, context);
  if (!Object.hasOwn(forms, scheme)) {
    if (node.text.startsWith('workflows.'))
      return refuse('A Tool cannot run a workflow.', 'Declare it as "- Workflow: <name>".');
    const meant = closest(scheme, Object.keys(forms));
    return refuse(
      'This is not a locator.',
      meant ? `Did you mean ${meant}://?` : `Write one of ${Object.values(forms).join(', ')}.`,
    );
  }
  for (const key of ['Method', 'Headers']) {
    const extra = tool.get(key);
    if (extra)
      diagnostics.error(
        extra.key,
        'conflicting_keys',
        `${key} applies only to an http or https Locator.`,
        'Remove it.',
      );
  }
  const name = embeddedName(node.text);
  if (name !== undefined) {
    if (builtinNamed(name)) return { kind: 'builtin', name };
    const meant = [...builtins.keys()].find((one) => one.endsWith(`.${name}`));
    return refuse(
      `There is no built-in ${name}.`,
      meant ? `Did you mean ${meant}?` : suggest(name, builtins.keys()),
      'unknown_builtin',
    );
  }
  if (scheme === 'module' && rest) return { kind: 'module', name: rest };
  const [, first, second] = /^([^/]+)\/(.+)$/.exec(rest) ?? [];
  if (!first || !second)
    return refuse('This locator is not complete.', `Write ${forms[scheme as keyof typeof forms]}.`);
  if (scheme === 'activity') return { kind: 'activity', taskQueue: first, type: second };
  if (deployment && !deployment.mcpServers.includes(first)) {
    const fix = suggest(first, deployment.mcpServers) ?? 'Add it under McpServers in stepwell.yaml.';
    refuse(`There is no MCP server ${first}.`, fix, 'unknown_mcp_server');
  }
  return { kind: 'mcp', server: first, tool: second };
}

function readHttp(tool: YamlNode, node: YamlNode, context: CompileContext): Locator | undefined {
  const { diagnostics } = context;
  const url = node.text ?? '';
  const sample = url.replace(placeholder, '1');
  if (/[{}]/.test(sample) || !URL.canParse(sample)) {
    const fix = url.includes('{{') ? 'Write {name}, with single braces, to insert a field of the input.' : undefined;
    diagnostics.error(node, 'bad_locator', 'This is not a valid URL.', fix);
    return undefined;
  }
  if (new URL(sample).username || new URL(sample).password) {
    const fix = 'Send it in Headers, as Authorization: { Secret: NAME, Prefix: "Basic " }.';
    diagnostics.error(node, 'bad_locator', 'A URL cannot hold a user name or a password.', fix);
  }
  const headers = (tool.get('Headers')?.entries ?? []).map(([name, value]): [string, HeaderValue] => [
    name,
    readHeader(name, value, context),
  ]);
  return { kind: 'http', url, method: tool.get('Method')?.text ?? 'POST', headers };
}

function readHeader(name: string, node: YamlNode, context: CompileContext): HeaderValue {
  const { diagnostics } = context;
  if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name))
    diagnostics.error(node.key, 'invalid_name', `"${name}" cannot name a header.`);
  const secret = node.get('Secret');
  const written = (node.map ? node.get('Prefix')?.text : (node.text ?? node.raw)) ?? '';
  if (/[^\t\x20-\x7e\xa0-\xff]/.test(written)) {
    diagnostics.error(node, 'invalid_value', 'A header can hold only one line of Latin-1 text.');
  }
  if (secret?.text === undefined) return written;
  checkSecret(secret.text, secret, context);
  return { secret: secret.text, prefix: written };
}
