import { readdirSync, readFileSync } from 'node:fs';

const fenced = /^( *)```(\w*)\n(.*?)^ *```$/gms;

/** Every page of the manual, by its path from the repository's root. `prose` is its text outside fenced blocks. */
export const pages = ['.', 'docs']
  .flatMap((folder) => readdirSync(folder, { recursive: folder === 'docs' }).map((name) => `${folder}/${name}`))
  .filter((path) => path.endsWith('.md'))
  .map((path) => {
    const text = readFileSync(path, 'utf8');
    return { path, text, prose: text.replace(fenced, '') };
  });

export const blocks = pages.flatMap(({ path, text }) =>
  Array.from(text.matchAll(fenced), ({ 1: indent, 2: language, 3: body, index }) => ({
    place: `${path}:${text.slice(0, index).split('\n').length}`,
    language,
    text: body.replace(new RegExp(`^${indent}`, 'gm'), ''),
  })),
);
