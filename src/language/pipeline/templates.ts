import { type Expression, literal } from '../../plan/expression.ts';
import { isTemplate } from '../../plan/is-template.ts';
import type { SealedTemplate } from '../../plan/node.ts';
import type { Place } from '../diagnostics.ts';
import { mapShape, type Shape } from '../shape.ts';
import type { YamlNode } from '../yaml-node.ts';
import { type Analysis, analyze } from './references.ts';
import type { KnownStep, Site, Typed } from './site.ts';
import { TemplateScope } from './template-scope.ts';

export interface Usage {
  /** Collects the templates that name secrets. Without it, a secret is refused. */
  sealed?: SealedTemplate<Expression>[];
  /** Why a secret is refused, if not because it would be stored. */
  exposure?: string;
  /** Collects the steps that are read. */
  read?: KnownStep[];
}

type Path = (string | number)[];

/** Compiles a value in which text at any depth may be a template. What holds none becomes one literal. */
export function compileValue(node: YamlNode, site: Site, usage: Usage = {}, path: Path = []): Typed {
  if (node.text && isTemplate(node.text)) return compileTemplate({ node, source: node.text, path }, site, usage);
  if (node.map) {
    const members = node.entries.map(([key, one]) => [key, compileValue(one, site, usage, [...path, key])] as const);
    const entries = members.map(([key, { expression }]): [string, Expression] => [key, expression]);
    const shape = mapShape(members.map(([key, member]) => [key, member.shape]));
    return {
      expression: entries.every(([, one]) => one.op === 'Literal') ? literal(node.value) : { op: 'Map', entries },
      shape,
    };
  }
  const items = node.items.map((item, index) => compileValue(item, site, usage, [...path, index]).expression);
  return { expression: items.every((item) => item.op === 'Literal') ? literal(node.value) : { op: 'List', items } };
}

/** Like `compileValue`, for a value that is never text: the line end of a block scalar does not make it so. */
export function compileTrimmed(node: YamlNode, site: Site): Typed {
  if (!node.text || !isTemplate(node.text)) return compileValue(node, site);
  return compileTemplate({ node, source: node.text.trim(), path: [] }, site, {});
}

/** A condition may be written with or without its braces. */
export function compileCondition(node: YamlNode, site: Site): Expression {
  const text = node.text?.trim();
  if (!text) return literal(node.value === true);
  const source = isTemplate(node.value) ? text : `{{ ${text} }}`;
  const { expression, form } = compileTemplate({ node, source, path: [] }, site, {});
  if (form === 'text' && !source.includes('{%') && /}}\s*[^\s{]|^[^{]/.test(source)) {
    const message = 'This condition has text outside its braces, so it is always true.';
    site.diagnostics.warning(node, 'always_true', message, 'Put the whole condition inside one {{ }}.');
  }
  return expression.op === 'Liquid' ? { ...expression, condition: true } : expression;
}

/** Leaves out each of `keys` whose template gives null, as if it had not been written. */
export function sparse(expression: Expression, keys: (key: string) => boolean): Expression {
  if (expression.op !== 'Map') return expression;
  const optional = expression.entries.filter(([key, value]) => value.op === 'Liquid' && keys(key)).map(([key]) => key);
  return optional.length ? { ...expression, sparse: optional } : expression;
}

function compileTemplate(
  { node, source, path }: { node: YamlNode; source: string; path: Path },
  site: Site,
  usage: Usage,
): Typed & Partial<Pick<Analysis, 'form'>> {
  const analysis = analyze(source);
  if ('message' in analysis) {
    const place = placeIn(node, source, analysis.offset);
    site.diagnostics.error(place, 'invalid_template', analysis.message, analysis.fix);
    return { expression: literal(null) };
  }
  const scope = new TemplateScope(site);
  let shape: Shape;
  for (const reference of analysis.references) {
    shape = scope.read(reference.path, (part) => {
      const offset = reference.path
        .slice(0, part + 1)
        .reduce<number>(
          (from, name, i) =>
            Math.max(from, source.indexOf(String(name ?? ''), from + String(reference.path[i - 1] ?? '').length)),
          reference.offset,
        );
      return placeIn(node, source, offset);
    });
  }
  usage.read?.push(...scope.steps.values());
  const { form } = analysis;
  if (scope.secrets.size === 0) {
    const known = form === 'path' && analysis.references.length === 1 ? shape : undefined;
    return { expression: { op: 'Liquid', source, scope: scope.expression }, shape: known, form };
  }
  if (usage.sealed) usage.sealed.push({ path, source, scope: scope.expression, secrets: [...scope.secrets.keys()] });
  else {
    for (const [name, place] of scope.secrets) {
      site.diagnostics.error(
        place(),
        'secret_exposed',
        `${name} is a secret, and here its value would be ${usage.exposure ?? 'stored with the run'}.`,
        'Use it in action.http, action.website-reader or transform.script. If it is no secret, list it under Variables.',
      );
    }
  }
  return { expression: literal(source) };
}

/** YAML unquotes and folds a scalar, so a place in its value is found again by counting the word that stands there. */
function placeIn(node: YamlNode, source: string, offset: number): Place {
  const [word = ''] = /^(\w+|\S)/.exec(source.slice(offset, offset + 100)) ?? [];
  const raw = node.raw ?? '';
  let found = word ? raw.indexOf(word) : -1;
  for (let at = source.indexOf(word); found >= 0 && at >= 0 && at < offset; at = source.indexOf(word, at + 1)) {
    found = raw.indexOf(word, found + 1);
  }
  return { offset: node.offset + Math.max(0, found) };
}
