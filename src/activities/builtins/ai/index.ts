import type { BuiltinLoaders } from '../../tool-context.ts';

export const aiLoaders: BuiltinLoaders = {};
