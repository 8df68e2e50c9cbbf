import release from '@jitl/quickjs-wasmfile-release-sync';
import { type QuickJSSyncVariant, QuickJSWASMModule } from 'quickjs-emscripten-core';

/** Node's types leave WebAssembly out. */
declare const WebAssembly: { Memory: new (pages: { initial: number; maximum: number }) => { grow(): number } };

/**
 * QuickJS in a WebAssembly memory that cannot grow. Its own memory limit misses most allocations in this build, so a
 * script's limit is set by taking the rest of the heap away from it.
 */
export interface Engine {
  quickJs: QuickJSWASMModule;
  /** An allocation has failed. The engine may be inconsistent, and must not run another script. */
  exhausted: boolean;
  /** Leaves only this much of the heap free. */
  limitTo(bytes: number): void;
}

/** 64 MB, of which the system commits only what is touched. */
const pages = 1024;
const pageBytes = 65_536;
/** What a runtime and its built-in objects take before a script has done anything. */
const runtimeBytes = 256 * 1024;

export async function startEngine(): Promise<Engine> {
  // The package's types describe its CommonJS build.
  const variant = release as unknown as QuickJSSyncVariant;
  const wasmMemory = new WebAssembly.Memory({ initial: pages, maximum: pages });
  const load = await variant.importModuleLoader();
  if (typeof load !== 'function') throw new Error('The QuickJS package has no loader.');
  const module = await load({ wasmMemory });
  module.type = 'sync';
  const heapStart = module._malloc(pageBytes);
  let ballast = 0;
  const engine: Engine = {
    quickJs: new QuickJSWASMModule(module, new (await variant.importFFI())(module)),
    exhausted: false,
    limitTo(bytes) {
      module._free(ballast);
      ballast = module._malloc((pages - 1) * pageBytes - heapStart - runtimeBytes - bytes);
      if (!ballast) throw new Error('The script sandbox could not reserve its memory.');
    },
  };
  wasmMemory.grow = (): never => {
    engine.exhausted = true;
    throw new RangeError('The memory cannot grow.');
  };
  return engine;
}
