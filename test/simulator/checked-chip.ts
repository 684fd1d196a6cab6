import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';

const ROOT = join(import.meta.dirname, '..', '..');

/** Compiles AssemblyScript with no optimisation and with every array's bounds checked. The file lasts for the suite. */
export function compileChecked(entry) {
  const folder = mkdtempSync(join(tmpdir(), 'warpscope-test-'));
  const path = join(folder, 'chip.wasm');
  afterAll(() => rmSync(folder, { recursive: true }));
  execFileSync(process.execPath, ['scripts/chip.mjs', entry, path, '--checked'], { cwd: ROOT, stdio: 'inherit' });
  return path;
}
