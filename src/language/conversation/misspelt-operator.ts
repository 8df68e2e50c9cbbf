import { closest } from '../../plan/suggest.ts';
import type { YamlNode } from '../yaml-node.ts';
import { isReadablePath, parsePath } from './field.ts';
import { isOperator, operatorNames, operatorSchemas } from './operator-schemas.ts';
import type { ExpressionSite } from './site.ts';
import { looksLikeTemplate } from './template.ts';

/** The operator and its operand, if the node is a map whose only key is an operator. */
export function operationOf(node: YamlNode): [string, YamlNode] | undefined {
  const [only, another] = node.entries;
  return only && !another && operatorNames.includes(only[0]) ? only : undefined;
}

/**
 * A map with one key is data unless the key is an operator, so a slip such as `{ Feild: … }` would pass in silence.
 * It is told from data, such as `{ field: email }` or `{ Note: … }`, by whether its value suits the operator.
 */
export function reportMisspeltOperator(node: YamlNode, site: ExpressionSite): boolean {
  const [only, another] = node.entries;
  const meant = only && !another ? closest(only[0], operatorNames) : undefined;
  if (!only || !meant || !suits(meant, only, site)) return false;
  const fix = `Did you mean ${meant}? For a map with this key, write { Object: { ${only[0]}: … } }.`;
  site.diagnostics.error(only[1].key, 'unknown_operator', `${only[0]} is not an operator.`, fix);
  return true;
}

function suits(meant: string, [key, operand]: [string, YamlNode], site: ExpressionSite): boolean {
  const written = operand.text ?? '';
  if (meant === 'Field')
    return isReadablePath(written, site) || (/^[A-Z]/.test(written) && !!parsePath(written)?.path.length);
  if (meant === 'Text') return sameLetters(key, meant) && looksLikeTemplate(written, site);
  const capitalised = /^[A-Z]/.test(key);
  if (!isOperator(meant)) return capitalised && sameLetters(key, meant);
  if (operatorSchemas[meant].operands === 'one' || !operand.items.length) {
    return capitalised && sameLetters(key, meant) && operationOf(operand) !== undefined;
  }
  const computes = operand.items.some(operationOf);
  return sameLetters(key, meant)
    ? computes || capitalised
    : computes && capitalised && operand.items.length > 1 && !key.endsWith('ed');
}

function sameLetters(a: string, b: string): boolean {
  const letters = (word: string): string => [...word.toLowerCase().replace(/[-_]/g, '')].sort().join('');
  return letters(a) === letters(b);
}
