import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import * as fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { scratchFolder } from '../support/scratch';
import { tar, zip } from './archives';
import { codesOf, fixture, importing, tree } from './reading';

const log = fixture('opcode-hist.log');

async function importingArchive(name, bytes) {
  const path = join(tree({ [name]: bytes }), name);
  return { path, ...(await importing(path)) };
}

describe.each([
  ['night.tar.gz', async (files) => gzipSync(await tar(files))],
  ['night.zip', zip],
])('%s', (name, archived) => {
  test('is imported as a folder, and its files are shown as paths inside it', async () => {
    const { path, drafts, passedOver, failures } = await importingArchive(
      name,
      await archived({ 'maze/instr_count.log': log, 'ncu.txt': fixture('ncu.txt'), letter: 'Dear all' }),
    );
    expect(drafts.map((run) => [run.workload, run.provenance.sources])).toEqual([
      ['maze', [join(path, 'maze/instr_count.log')]],
      ['night', [join(path, 'ncu.txt')]],
    ]);
    expect([passedOver[0].path, failures]).toEqual([join(path, 'letter'), []]);
  });

  test('writes nothing outside its scratch folder, and leaves nothing behind', async () => {
    const path = join(tree({ [name]: await archived({ '../../escaped': log, kept: log }) }), name);
    const temporary = scratchFolder();
    vi.stubEnv('TMPDIR', temporary);
    onTestFinished(() => void vi.unstubAllEnvs());
    const { drafts, passedOver } = await importing(path);
    expect([drafts.length, passedOver[0].reason, readdirSync(temporary)]).toEqual([
      1,
      'its path leads out of the archive',
      [],
    ]);
  });

  test('keeps the members after one that cannot be written', async () => {
    const { drafts, failures } = await importingArchive(name, await archived({ a: log, 'a/b': log, c: log }));
    expect([drafts.map((run) => run.name), failures.length]).toEqual([['a', 'c'], 1]);
  });

  test('gives runs or failures when it is corrupted', async () => {
    const bytes = await archived({ a: log, b: fixture('ncu.txt') });
    const property = fc.asyncProperty(fc.nat(bytes.length - 1), fc.uint8Array({ minLength: 1 }), async (at, junk) => {
      const corrupted = Buffer.from(bytes);
      Buffer.from(junk).copy(corrupted, at);
      const { drafts, failures } = await importingArchive(name, corrupted);
      expect(drafts.length + failures.length).toBeGreaterThan(0);
    });
    await fc.assert(property, { seed: 1, numRuns: 40 });
  });

  test('is a failure, not an exception, wherever it is cut', async () => {
    const bytes = await archived({ a: log, b: fixture('gpgpu-sim.log') });
    for (const share of [0.05, 0.3, 0.6, 0.9])
      expect((await importingArchive(name, bytes.subarray(0, bytes.length * share))).failures).not.toEqual([]);
  });
});

test('a tar file that is cut gives the files before the cut, and a partial run of the last', async () => {
  const bytes = await tar({ a: log, b: log.repeat(2000) });
  const { drafts, failures } = await importingArchive('cut.tar', bytes.subarray(0, bytes.length / 2));
  expect([drafts.map(({ status }) => status), failures.length]).toEqual([['complete', 'partial'], 1]);
});

test('a zip member whose checksum is wrong is partial, and the next is whole', async () => {
  const bytes = zip({ a: log, b: log });
  bytes.write('K', bytes.indexOf('_Z') + 3);
  const { drafts } = await importingArchive('flipped.zip', bytes);
  expect(drafts.map(codesOf)).toEqual([['damaged-member'], []]);
});

test('archives may nest, up to a limit', async () => {
  const nested = (depth) => (depth === 0 ? log : zip({ inner: nested(depth - 1) }));
  expect((await importingArchive('deep.zip', nested(4))).drafts).toHaveLength(1);
  expect((await importingArchive('deep.zip', nested(5))).failures[0].reason).toMatch('nested more than 4 deep');
});
