// `validate` runs on every save in an editor, and finding its 300 modules takes Node longer than checking a file does.
// This replaces the compiled command with one file.
import { fileURLToPath } from 'node:url';
import { build } from 'rolldown';

const command = fileURLToPath(new URL('../dist/cli/commands/validate.js', import.meta.url));

// These stay shared with the rest of the program, which tests errors with `instanceof` and owns the terminal.
const shared = /^commander$|dist[/\\](client[/\\].*|cli[/\\](exit|terminal)|config[/\\]error|plan[/\\]refusal)\.js$/;

await build({
  input: command,
  platform: 'node',
  external: (id) => shared.test(id),
  output: { file: command, codeSplitting: false, minify: true },
});
