import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, vi } from 'vitest';
import { openWindow } from './driver';

/** One window for all the tests of a file, since starting one is slow. They run in order, and build on each other. */
export function sharedWindow(pathsIn: (folder: string) => string[]) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'warpscope-test-')));
  const ui = { folder } as Awaited<ReturnType<typeof openWindow>> & { folder: string };
  vi.setConfig({ testTimeout: 180_000 });
  beforeAll(async () => void Object.assign(ui, await openWindow(folder, pathsIn(folder))));
  afterEach(() => expect(ui.errors.splice(0)).toEqual([]));
  afterAll(async () => {
    await ui.close?.();
    rmSync(folder, { recursive: true, force: true });
  });
  return ui;
}

export const eventually = <Value>(read: () => Promise<Value>) => expect.poll(read, { timeout: 60_000 });
