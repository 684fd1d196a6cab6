import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { importText } from '../../src-main/import/diagnose';
import { LaneAddresses } from '../../src-main/import/nvbit/lane-addresses';
import { codesOf, cutAt, fixture, newContext, runOf } from './reading';

describe('instruction counts', () => {
  const log = fixture('opcode-hist.log');

  test("launches and their opcodes are read among the program's output", async () => {
    expect(await runOf(log)).toMatchObject({
      format: 'nvbit-instr-count',
      status: 'complete',
      metrics: { warpInstructions: 5_000_000_096 },
      provenance: { tool: 'NVBit 1.7.6', configuration: { COUNT_WARP_LEVEL: '1' } },
      kernels: [
        { name: 'void blur<float, 3>(float const*, float*)', opcodes: { FFMA: 3e9, 'LDG.E.64': 2e9 } },
        { name: '_Z5sharpPfi', displayName: 'sharp(float*, int)' },
      ],
    });
    expect((await runOf(log)).kernels[1].opcodes).toEqual({ EXIT: 32, 'STG.E': 64 });
  });

  test('thread-level counts never pass for warp-level ones', async () => {
    const run = await runOf(log.replace('COUNT_WARP_LEVEL = 1', 'COUNT_WARP_LEVEL = 0'));
    expect(run.metrics).toEqual({ threadInstructions: 5_000_000_096 });
    expect(run.kernels[0].opcodes).toBeUndefined();
  });

  test.each([
    ['a launch line', cutAt(log.replace('step 1: ', ''), 'blocks 2'), 'damaged-launches'],
    ['a histogram', cutAt(log, '4\n  N'), 'cut-short'],
    ['the instrumented range', log.replace('INSTR_BEGIN = 0', 'INSTR_BEGIN = 9'), 'narrowed-instrumentation'],
  ])('a cut in %s makes the run partial', async (_, text, code) => {
    const run = await runOf(text);
    expect([run.status, codesOf(run), run.kernels[0].metrics]).toEqual(['partial', [code], { warpInstructions: 5e9 }]);
  });
});

test("the tracer's stats.csv gives launches, also where a name holds commas", async () => {
  expect((await runOf(fixture('tracer-stats.csv'))).kernels).toMatchObject([
    { name: '_Z5sharpPfi', metrics: { warpInstructions: 1200 }, launch: { grid: [4, 2, 1], block: [64, 1, 1] } },
    { name: 'blur(float*, int)', metrics: { warpInstructions: 34 } },
  ]);
});

test("a name in the tracer's stats.csv ends with its brackets, wherever its column stands", async () => {
  const header = 'total_insts, kernel mangled name, kernel id, note\n';
  const whole = await runOf(`${header}34, blur<int, 2>(float*, int), kernel-1.trace, (first)\n`);
  const stray = await runOf(`${header}7, sharp, kernel-1.trace, a\n34, 5, blur, kernel-2.trace, b\n`);
  expect(whole.kernels).toMatchObject([{ name: 'blur<int, 2>(float*, int)', metrics: { warpInstructions: 34 } }]);
  expect([stray.kernels.length, codesOf(stray)]).toEqual([1, ['damaged-rows']]);
});

describe('memory traces', () => {
  const log = fixture('mem-trace.log');
  const requests = (run) => run.kernels.map(({ name, metrics }) => [name, metrics.memoryRequests]);
  const BY_LAUNCH = [
    ['gather(float*, int)', 2],
    ['clear(float*)', 1],
  ];

  test('records meet their launches by id, and are packed', async () => {
    const context = newContext();
    const [run] = await importText(log, context);
    expect([run.status, requests(run)]).toEqual(['complete', BY_LAUNCH]);
    expect(run.metrics).toMatchObject({ globalLoadSectors: 4 + 32, globalStoreSectors: 1 });
    expect(run.metrics.warpInstructions).toBeUndefined();
    expect(run.trace).toMatchObject({
      kind: 'memory',
      kernels: [{ blockCount: 2, header: { grid: [2, 2, 1] } }, { blockCount: 1 }],
    });
    expect(run.trace.kernels.flatMap(({ chunks }) => chunks).every((key) => context.chunks.get(key))).toBe(true);
  });

  test('launch lines of NVBit 1.5 count from 1', async () => {
    expect(requests(await runOf(log.replace(/grid launch id (\d)/g, (_, id) => `grid launch id ${+id + 1}`)))).toEqual(
      BY_LAUNCH,
    );
  });

  test('the oldest form is one launch, whose grid is the blocks seen', async () => {
    const run = await runOf(log.replace(/.*LAUNCH.*\n/g, '').replace(/MEMTRACE.*?grid_launch_id \d - /g, ''));
    expect([requests(run), run.trace.kernels[0].header.grid]).toEqual([[['launch 0', 3]], [2, 2, 1]]);
  });

  test("a modified tool's fields are passed over, and its PC is kept", async () => {
    const text = log
      .replaceAll(' - grid_launch_id', ' - SM_id 3 - grid_launch_id')
      .replace('STG.E - ', 'STG.E - pc 144 - Size 4 - ')
      .replace(/ (0x0000\w{12})(?= (0x|\n))/g, ' T,0x0000000000000007,$1');
    const run = await runOf(text);
    expect([run.status, run.metrics.globalLoadSectors, run.kernels[1].details.listing.pc]).toEqual([
      'complete',
      36,
      [144],
    ]);
  });

  test('a record that is cut is counted without its addresses, and the crash is found', async () => {
    const run = await runOf(`${log.slice(0, -200)}Segmentation fault (core dumped)\n`);
    expect([requests(run), codesOf(run)]).toEqual([BY_LAUNCH, ['unknown-failure', 'damaged-records']]);
    expect(run.kernels[1].metrics).toEqual({ memoryRequests: 1 });
  });

  test('records survive the borders between pieces, and many launches', async () => {
    const copies = Array.from({ length: 200 }, (_, at) =>
      log.replace(/(launch.id )(\d)/g, (_, key, id) => key + (2 * at + +id)),
    );
    const run = await runOf(copies.join(''));
    expect([run.status, run.kernels.length, run.metrics.globalLoadSectors]).toEqual(['complete', 400, 7200]);
  });

  test('any 64-bit addresses read the same from bytes as from text', async () => {
    const addresses = fc.array(fc.oneof(fc.constant(0n), fc.bigInt(0n, 2n ** 64n - 1n)), {
      minLength: 32,
      maxLength: 32,
    });
    await fc.assert(
      fc.property(addresses, (wanted) => {
        const text = wanted.map((address) => `0x${address.toString(16).padStart(16, '0')} `).join('');
        const [fromBytes, fromText] = [new LaneAddresses(), new LaneAddresses()];
        expect(
          fromBytes.readColumns(new DataView(new TextEncoder().encode(text).buffer), 0) && fromText.readText(text),
        ).toBe(true);
        expect(fromBytes).toEqual(fromText);
        expect(
          wanted.map((_, lane) => (BigInt(fromBytes.high[lane] >>> 0) << 32n) + BigInt(fromBytes.low[lane] >>> 0)),
        ).toEqual(wanted);
      }),
      { seed: 1 },
    );
  });
});
