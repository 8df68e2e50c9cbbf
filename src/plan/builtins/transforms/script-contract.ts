import { messageOf } from '../../failure.ts';
import type { JsonObject } from '../../json.ts';
import { Memo } from '../../memo.ts';
import { type Alias, type Located, parseScript, ScriptMistake, type Statement } from './script-syntax.ts';
import { TypeReader } from './script-type.ts';

export interface ScriptContract {
  /** In the order in which the function declares them. */
  parameters: string[];
  /** The JSON Schema of the return type. */
  returns: JsonObject;
}

export type ScriptReading = { contract: ScriptContract } | { mistakes: string[] };

type Declaration = Extract<Statement, { type: 'FunctionDeclaration' }>;
type SyntaxNode = Located & { type: string; [key: string]: unknown };

const readings = new Memo<ScriptReading>(500);

/** Reads a script without running it. `name` is what its one function must be called. */
export function readScript(source: string, name: string): ScriptReading {
  return readings.get(`${name} ${source}`, () => analyse(source, name));
}

/** Where a function's parameters and the names of its arguments differ. */
export function bindingMistakes({ parameters }: ScriptContract, names: string[]): string[] {
  return [
    ...parameters
      .filter((name) => !names.includes(name))
      .map((name) => `The parameter ${name} is not among the inputs.`),
    ...names.filter((name) => !parameters.includes(name)).map((name) => `The input ${name} is not a parameter.`),
  ];
}

function analyse(source: string, name: string): ScriptReading {
  const mistakes: string[] = [];
  const report = (node: Located, message: string): void => void mistakes.push(new ScriptMistake(node, message).message);
  try {
    const aliases = new Map<string, Alias>();
    let main: Declaration | undefined;
    for (const statement of parseScript(source).body) {
      if (statement.type === 'TSTypeAliasDeclaration') aliases.set(statement.id.name, statement);
      else if (statement.type === 'FunctionDeclaration' && statement.id?.name === name && !main) main = statement;
      else if (statement.type !== 'EmptyStatement') {
        const advice = statement.type === 'TSInterfaceDeclaration' ? 'Write this as a type' : 'Move this inside it';
        report(statement, `only type aliases may stand beside the function ${name}. ${advice}.`);
      }
    }
    if (!main)
      return { mistakes: [`The script must declare a function named ${name}: function ${name}(…): Type { … }`] };
    const parameters = main.params.flatMap((parameter) => {
      if (parameter.type === 'Identifier') return [parameter.name];
      report(parameter, 'a parameter must be a plain name, with no default, pattern or rest.');
      return [];
    });
    if (!inspect(main, report, 0)) report(main, `${name} has no return or throw.`);
    if (main.returnType?.type !== 'TSTypeAnnotation') {
      throw new ScriptMistake(main, `${name} needs a return type, which is the schema of its result.`);
    }
    const returns = new TypeReader(source, aliases).schemaOf(main.returnType.typeAnnotation);
    return mistakes.length ? { mistakes } : { contract: { parameters, returns } };
  } catch (error) {
    if (error instanceof ScriptMistake) return { mistakes: [...mistakes, error.message] };
    const why = messageOf(error).replace(/\.? \((\d+):\d+\)$/, ' on its line $1');
    return { mistakes: [`The function is not valid TypeScript: ${why}.`] };
  }
}

function isNode(value: unknown): value is SyntaxNode {
  return typeof value === 'object' && value !== null && 'type' in value;
}

/** Reports the constructs that a script may not use. True if the outermost function has a return or a throw. */
function inspect(node: unknown, report: (node: Located, message: string) => void, functions: number): boolean {
  if (!isNode(node)) return false;
  const callee = isNode(node.callee) ? node.callee : undefined;
  if (node.async) report(node, 'a script runs synchronously, so it cannot use async or await.');
  if (node.generator) report(node, 'a script cannot use generators.');
  if (callee?.type === 'Import' || callee?.name === 'require') {
    report(node, `a script cannot load modules with ${callee.name ?? 'import'}().`);
  }
  const depth = functions + ('params' in node && 'body' in node ? 1 : 0);
  const below = Object.values(node)
    .flat()
    .map((child) => inspect(child, report, depth));
  return below.includes(true) || (depth === 1 && (node.type === 'ReturnStatement' || node.type === 'ThrowStatement'));
}
