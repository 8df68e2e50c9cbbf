import { inThread } from '../threads/pool.ts';
import type { ToolContext } from '../tool-context.ts';

/** Calls a function of a module in this folder. Tasks queue by module, which bounds the OCR engines. */
export function onThread<T>({ signal }: ToolContext, module: string, name: string, ...args: unknown[]): Promise<T> {
  return inThread(`activities/documents/${module}.js`, name, args, { signal });
}
