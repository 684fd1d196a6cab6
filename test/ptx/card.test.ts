import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { expect, test } from 'vitest';
import answers from './fixtures/card/answers.json';
import opcodes from './fixtures/card/opcodes.json';
import { checksumsOf, probeFiles } from './opcode-probe';
import { execute, executeFiles } from './support';

const CARD = join(import.meta.dirname, 'fixtures', 'card');

test("every probed opcode gives the card's bits", async () => {
  const { bytes } = await executeFiles(probeFiles());
  expect(checksumsOf(bytes('results'))).toEqual(opcodes);
});

test.each(Object.entries(answers))("the kernels of %s give the card's bits", async (name, checksums) => {
  const { run, bytes } = await execute(join(CARD, `${name}.yaml`));
  expect(run.diagnostics.filter(({ severity }) => severity !== 'info')).toEqual([]);
  expect(Object.fromEntries(Object.keys(checksums).map((buffer) => [buffer, crc32(bytes(buffer))]))).toEqual(checksums);
});

test("the maths library is within a few last places of the card's", async () => {
  const { values } = await execute(join(CARD, 'maths.yaml'));
  const buffers = {
    ofSingles: [Float32Array, 3e-7],
    ofDoubles: [Float64Array, 5e-16],
    approximate: [Float32Array, 2e-6],
  };
  for (const [name, [View, tolerance]] of Object.entries(buffers)) {
    const card = new View(Uint8Array.from(readFileSync(join(CARD, `maths-${name}.bin`))).buffer);
    const errors = values(name, View).map((value, at) => (value === card[at] ? 0 : Math.abs(value / card[at] - 1)));
    expect(Math.max(...errors), name).toBeLessThan(tolerance);
  }
});

test('printf writes what the card wrote', async () => {
  const { run } = await execute(join(CARD, 'control.yaml'));
  expect(run.diagnostics[0].message.split('\n').slice(1)).toEqual([
    '0|  -42|42   |-0042|+7|4294967295|ff|0XFF|10|A|text|     abc|%',
    '3.141590|0.12|2|-1.235e+04|0.0001|1e+06|1E-10|-1099511627776|ffffffffffffffff',
  ]);
});
