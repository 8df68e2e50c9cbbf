import type * as Babel from '@babel/parser';

export type Program = ReturnType<typeof Babel.parse>['program'];
export type Statement = Program['body'][number];
export type Alias = Extract<Statement, { type: 'TSTypeAliasDeclaration' }>;
export type TypeNode = Alias['typeAnnotation'];
export type Located = Pick<Statement, 'loc'>;

let parser: typeof Babel | undefined;

/**
 * Importing the parser would cost every command 60 ms, so it is required on first use. Only the checker and activities
 * read scripts: `browser` in package.json keeps this module, and the build path in its URL, out of the workflow bundle.
 */
export function parseScript(source: string): Program {
  parser ??= process.getBuiltinModule('module').createRequire(import.meta.url)('@babel/parser') as typeof Babel;
  return parser.parse(source, { plugins: ['typescript'], attachComment: false, allowAwaitOutsideFunction: true })
    .program;
}

/** Ends the reading of a script, or of one part of it. */
export class ScriptMistake extends Error {
  constructor(node: Located, message: string) {
    super(`Line ${node.loc?.start.line} of the function: ${message}`);
  }
}
