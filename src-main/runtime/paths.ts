import { join } from 'node:path';

/** This file and the bundles in `out/main` both lie two folders below the package's root. */
const ROOT = join(import.meta.dirname, '..', '..');

export function resourcePath(...parts: string[]): string {
  return join(ROOT, 'resources', ...parts);
}

/** The built form of `src-main/<name>/main.ts`. Every such file is an entry of the build. */
export function entryPath(name: string): string {
  return join(ROOT, 'out', 'main', `${name}.cjs`);
}

/** The built form of `src-main/…/<name>.worker.ts`, likewise. */
export function workerPath(name: string): string {
  return entryPath(`${name}.worker`);
}
