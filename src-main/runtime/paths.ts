import { createRequire } from 'node:module';
import { join } from 'node:path';

/** This file and the bundles in `out/main` both lie two folders below the package's root. */
const ROOT = join(import.meta.dirname, '..', '..');

export function resourcePath(...parts: string[]): string {
  return join(ROOT, 'resources', ...parts);
}

/** In the folder where the launcher keeps what it has installed. */
export function cachePath(...parts: string[]): string {
  const launcher = createRequire(join(ROOT, 'package.json'))('./scripts/runtime.cjs') as {
    cachePath: typeof cachePath;
  };
  return launcher.cachePath(...parts);
}

/** The built form of `src-main/<name>/main.ts`. Every such file is an entry of the build. */
export function entryPath(name: string): string {
  return join(ROOT, 'out', 'main', `${name}.cjs`);
}

/** The built form of `src-main/simulator/chip`. */
export function chipPath(): string {
  return join(ROOT, 'out', 'main', 'chip.wasm');
}

/** The built form of `src-main/…/<name>.worker.ts`, likewise. */
export function workerPath(name: string): string {
  return entryPath(`${name}.worker`);
}
