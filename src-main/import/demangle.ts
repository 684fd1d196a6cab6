/**
 * C++ demangling. The package's entry imports WebAssembly as a module, which Node cannot yet do, so its two halves
 * are joined here.
 */
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import * as bindings from 'gecko-profiler-demangle/index_bg.js';

/** Far above real kernels' names. Longer ones are shown as they are. */
const MAX_MANGLED_LENGTH = 16 * 1024;

let instantiated = false;

function instantiate(): void {
  const path = createRequire(import.meta.url).resolve('gecko-profiler-demangle/index_bg.wasm');
  const module = new WebAssembly.Module(readFileSync(path));
  const { exports } = new WebAssembly.Instance(module, { './index_bg.js': bindings });
  bindings.__wbg_set_wasm(exports);
  (exports.__wbindgen_start as () => void)();
  instantiated = true;
}

function demangled(name: string): string {
  if (!instantiated) instantiate();
  try {
    return bindings.demangle_any(name);
  } catch {
    // A name that nests too deeply traps, and leaves the instance's stack in disorder.
    instantiated = false;
    return name;
  }
}

/** Gives a function that demangles a name, or returns it unchanged if it is not a mangled one. */
export function loadDemangler(): Promise<(name: string) => string> {
  const known = new Map<string, string>();
  return Promise.resolve((name) => {
    if (!name.startsWith('_Z') || name.length > MAX_MANGLED_LENGTH) return name;
    const result = known.get(name) ?? demangled(name);
    known.set(name, result);
    return result;
  });
}
