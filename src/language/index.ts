export { check } from './check.ts';
export { compileFiles } from './compile-files.ts';
export { type Compiled, type CompileOptions, compileSources } from './compile-sources.ts';
export { conversationFileSchema } from './conversation/file-schema.ts';
export { type Deployment, deploymentOf } from './deployment.ts';
export { type Diagnostic, formatDiagnostic } from './diagnostics.ts';
export type { Source } from './source.ts';
