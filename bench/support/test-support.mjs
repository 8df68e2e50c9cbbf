import { createJiti } from 'jiti';

/** Loads a module of the tests' own set-up, which is TypeScript. */
export const testSupport = (name) => createJiti(import.meta.url).import(`../../test/support/${name}.ts`);
