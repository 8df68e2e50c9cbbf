import { literal } from '../../../plan/expression.ts';
import { eitherShape } from '../../shape.ts';
import { claimName, readEntry } from '../entry.ts';
import { compileCondition } from '../expression.ts';
import { caseSchemas } from '../file-schema.ts';
import { inner } from '../site.ts';
import { type CompileStep, compileBody } from './step.ts';

export const branch: CompileStep = (step, site) => {
  const { diagnostics } = site;
  const seen = new Map();
  const cases = (step.node.get('Cases')?.items ?? []).flatMap((item) => {
    const entry = readEntry(item, { noun: 'case', schemas: caseSchemas }, diagnostics);
    if (!entry) return [];
    if (entry.name) claimName(seen, { name: entry.name, noun: 'case', node: entry.head }, diagnostics);
    return { when: compileCondition(item.get('When'), site) ?? literal(false), ...compileBody(entry, inner(site)) };
  });
  const otherwise = step.node.get('Default') && compileBody(step, inner(site), 'Default');
  return {
    node: { kind: 'choose', cases: cases.map(({ when, node }) => ({ when, node })), otherwise: otherwise?.node },
    shape: eitherShape([...cases.map(({ shape }) => shape), otherwise ? otherwise.shape : site.feed]),
  };
};
