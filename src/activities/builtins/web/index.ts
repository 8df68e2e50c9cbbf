import type { BuiltinLoaders } from '../../tool-context.ts';

export const webLoaders: BuiltinLoaders = {};
