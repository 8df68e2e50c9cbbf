import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { compileFiles, formatDiagnostic } from '../../src/language/index.ts';
import { deployment, nothingPushed } from './workflow.ts';

const folder = join(import.meta.dirname, '../fixtures/checks/conversation');

test.each(readdirSync(folder).filter((name) => name.endsWith('.yaml')))('reports the mistakes of %s', async (name) => {
  const { diagnostics } = await compileFiles([join(folder, name)], { deployment, pushed: nothingPushed });
  const shown = diagnostics.map((diagnostic) => formatDiagnostic({ ...diagnostic, file: basename(diagnostic.file) }));
  expect(shown).not.toEqual([]);
  await expect(`${shown.join('\n\n')}\n`).toMatchFileSnapshot(join(folder, name.replace('.yaml', '.txt')));
});
