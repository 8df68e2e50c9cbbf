import { constants, copyFileSync, lstatSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Command, Option } from 'commander';
import { messageOf } from '../../plan/failure.ts';
import { UsageError } from '../exit.ts';
import type { GlobalFlags } from '../session.ts';
import { print, printJson } from '../terminal.ts';

export const command: Command = new Command('init')
  .description('make a project that runs as it is, with no key')
  .argument('[dir]', 'where to make it', '.')
  .addOption(
    new Option('--template <format>', 'the format of its workflow')
      .choices(['conversation', 'pipeline'])
      .default('conversation'),
  )
  .action(init);

function init(dir: string, { template }: { template: string }): void {
  const project = filesOf(`templates/${template}`, '');
  const schemas = filesOf('schemas', 'schemas');
  // A link that leads nowhere counts too: writing would follow it.
  const exists = (name: string): boolean => Boolean(lstatSync(join(dir, name), { throwIfNoEntry: false }));
  const files: string[] = [];
  try {
    const taken = project.map(({ name }) => name).filter(exists);
    if (taken.length) throw new Error(`it already has ${taken.join(', ')}. Nothing was changed.`);
    for (const { name, source } of [...project, ...schemas].filter(({ name }) => !exists(name))) {
      mkdirSync(dirname(join(dir, name)), { recursive: true });
      copyFileSync(source, join(dir, name), constants.COPYFILE_EXCL);
      files.push(name);
    }
    if (!exists('.gitignore')) {
      writeFileSync(join(dir, '.gitignore'), '.env\n', { flag: 'wx' });
      files.push('.gitignore');
    }
  } catch (error) {
    throw new UsageError(`Cannot make a project in ${dir}: ${messageOf(error)}`);
  }
  if (command.optsWithGlobals<GlobalFlags>().json) printJson({ dir, template, files });
  else
    print(`Wrote ${files.join(', ')}.

Next${dir === '.' ? '' : `, in ${dir}`}:
  stepwell run workflow.yaml     runs it with scripted replies; stepwell.yaml says how to use a real model
  stepwell push workflow.yaml    then stepwell serve, to see it in the console`);
}

/** The files of a folder that the build wrote, each with its name under the project's folder `into`. */
function filesOf(folder: string, into: string): { name: string; source: string }[] {
  const from = fileURLToPath(new URL(`../../../dist/${folder}`, import.meta.url));
  return readdirSync(from).map((name) => ({ name: join(into, name), source: join(from, name) }));
}
