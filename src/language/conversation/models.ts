import type { Expression } from '../../plan/expression.ts';
import { paragraphs } from '../build.ts';
import { checkModel } from '../deployment.ts';
import type { CompileContext } from '../format.ts';
import type { YamlNode } from '../yaml-node.ts';
import { compileText } from './expression.ts';
import type { Site } from './site.ts';

/** One model, or a list in failover order. */
export function readModels(node: YamlNode | undefined, context: CompileContext): string[] | undefined {
  if (!node) return undefined;
  return [node, ...node.items].flatMap((one) => {
    if (!one.text) return [];
    checkModel(one.text, one, context);
    return one.text;
  });
}

export function modelsFor(owner: YamlNode, { file }: Site): string[] {
  return readModels(owner.get('Model'), file) ?? file.models;
}

/** The workflow's `Instructions`, which read what can be read at the request, and then the request's own. */
export function systemPrompt(site: Site, ...own: (Expression | undefined)[]): Expression | undefined {
  return paragraphs(compileText(site.file.root.get('Instructions'), site), ...own);
}
