import { parseArgs } from 'node:util';

export function refuse(message) {
  console.error(message);
  process.exit(2);
}

/** Reads the command line. Every script has `--quick`, `--rounds` and `--help`. */
export function readOptions(usage, options) {
  const common = { quick: { type: 'boolean' }, rounds: { type: 'string' }, help: { type: 'boolean' } };
  let values;
  try {
    ({ values } = parseArgs({ options: { ...common, ...options } }));
  } catch (error) {
    refuse(`${error.message}\n\n${usage}`);
  }
  if (values.help) {
    console.log(usage);
    process.exit(0);
  }
  if (values.rounds !== undefined && !/^[1-9]\d*$/.test(values.rounds)) refuse('--rounds is a whole number from 1.');
  return { ...values, rounds: values.rounds && Number(values.rounds) };
}

/** The names that a list with commas picks, or all if there is none. `get` picks `get-10` and `get-100` too. */
export function pick(names, list) {
  if (list === undefined) return names;
  const picks = (word, name) => name === word || name.startsWith(`${word}-`);
  const words = list.split(',');
  const unknown = words.find((word) => !names.some((name) => picks(word, name)));
  if (unknown !== undefined) refuse(`${JSON.stringify(unknown)} is none of: ${names.join(', ')}.`);
  return names.filter((name) => words.some((word) => picks(word, name)));
}
