import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { crc32, gzipSync } from 'node:zlib';
import { pack } from 'tar-stream';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { scratchFolder } from '../support/scratch';
import { fixture, importing, tree } from './reading';

const log = fixture('opcode-hist.log');

function tar(files) {
  const archive = pack();
  for (const [name, content] of Object.entries(files)) archive.entry({ name }, content);
  archive.entry({ name: 'link', type: 'symlink', linkname: '..' });
  archive.finalize();
  return buffer(archive);
}

function zip(files) {
  const words = (...values) => Buffer.from(Uint32Array.from(values).buffer);
  const [members, directory] = [[], []];
  for (const [name, content] of Object.entries(files)) {
    const [path, data] = [Buffer.from(name), Buffer.from(content)];
    const common = Buffer.concat([
      Buffer.from([20, 0]),
      words(0, 0, crc32(data), data.length, data.length, path.length),
    ]);
    const offset = Buffer.concat(members).length;
    directory.push(words(0x02014b50), Buffer.from([20, 0]), common, Buffer.alloc(10), words(offset), path);
    members.push(words(0x04034b50), common, path, data);
  }
  const [body, index, count] = [Buffer.concat(members), Buffer.concat(directory), Object.keys(files).length];
  return Buffer.concat([
    body,
    index,
    words(0x06054b50, 0, count * 0x10001, index.length, body.length),
    Buffer.alloc(2),
  ]);
}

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

test('archives may nest, up to a limit', async () => {
  const nested = (depth) => (depth === 0 ? log : zip({ inner: nested(depth - 1) }));
  expect((await importingArchive('deep.zip', nested(4))).drafts).toHaveLength(1);
  expect((await importingArchive('deep.zip', nested(5))).failures[0].reason).toMatch('nested more than 4 deep');
});
