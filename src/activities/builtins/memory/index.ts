import type { forgetMemory, readMemory, writeMemory } from '../../../plan/builtins/memory/index.ts';
import type { BuiltinFunction, BuiltinLoaders, InputOf } from '../../tool-context.ts';

const read: BuiltinFunction<InputOf<typeof readMemory>> = async ({ query, limit }, { memory }) => ({
  Closed: false,
  Entries: await memory.search(query, limit),
});

const write: BuiltinFunction<InputOf<typeof writeMemory>> = async ({ key, text }, { memory }) => {
  await memory.write(key, text);
  return { key };
};

const forget: BuiltinFunction<InputOf<typeof forgetMemory>> = async ({ key }, { memory }) => ({
  key,
  forgotten: await memory.forget(key),
});

export const memoryLoaders: BuiltinLoaders = {
  readMemory: async () => read,
  writeMemory: async () => write,
  forgetMemory: async () => forget,
};
