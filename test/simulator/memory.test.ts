import { describe, expect, test } from 'vitest';
import { Device } from '../../src-main/simulator/device';
import { TURN_CYCLES } from '../../src-main/simulator/time';
import { BASE, cyclesEach, kernel, PLAIN, runOn, time, words } from './kernels';

describe('latency', () => {
  const chase = (opcode, offsetOf, gpu) =>
    cyclesEach((run, i) => run(`${opcode} R0 <- R0`, words(offsetOf(i), 0)), { gpu });

  test('a chase pays for the level that it hits', () => {
    expect(chase('LDS', () => 0)).toBe(PLAIN['shared.latency']);
    expect(chase('LDG.E', () => 0)).toBe(30);
    expect(chase('LDG.E.STRONG.GPU', () => 0)).toBe(200);
    expect(chase('LDG.E', (i) => 128 * i)).toBe(500);
  });

  test('DRAM fetches 64 bytes, so every other sector is in L2', () => {
    expect(chase('LDG.E', (i) => 32 * i)).toBe((500 + 200) / 2);
  });

  test('a load can ask L2 for its whole line', () => {
    expect(chase('LDG.E.LTC128B', (i) => 32 * i)).toBe((500 + 3 * 200) / 4);
  });

  test('half of all pages are in the far partition, and the near one keeps a copy', () => {
    const gpu = { 'l2.partitions': 2, 'l2.farLatency': 100 };
    expect(chase('LDG.E', (i) => 4096 * i, gpu)).toBe(550);
    expect(chase('LDG.E.STRONG.GPU', (i) => 4096 * (i % 2), gpu)).toBe(200);
  });

  test('a refresh holds up the accesses that meet it', () => {
    expect(chase('LDG.E', (i) => 512 * i, { 'dram.refreshNs': 1000, 'dram.refreshIntervalNs': 3000 })).toBeGreaterThan(
      600,
    );
  });

  test('a fence waits for the writes before it', () => {
    const step = (run) => [run('STG.E <- R0 R2', words(0)), run('MEMBAR.SC.GPU')];
    expect(cyclesEach(step)).toBe(200 - 30 + PLAIN['fence.latency']);
  });
});

describe('throughput', () => {
  const each = (opcode, stride) =>
    cyclesEach((run, i) => run(`${opcode} R${8 + (i % 16) * 4} <- R0`, words(0, stride)), { warps: 4 }) / 4;

  test.each([
    ['LDS', 4, 1],
    ['LDS', 0, 1],
    ['LDS', 8, 2],
    ['LDS', 128, 32],
    ['LDS.128', 16, 4],
    ['LDG.E', 4, 2],
    ['LDG.E', 32, 8],
    ['LDG.E', 128, 32],
  ])('%s with a stride of %i bytes takes %i passes', (opcode, stride, passes) => {
    expect(each(opcode, stride)).toBeCloseTo(passes, 1);
  });

  test('a stream runs at the rate of the DRAM channels', () => {
    const gpu = { 'dram.channels': 2, 'dram.bytesPerClock': 8 };
    const step = (run, i, warp) => run(`LDG.E R${8 + (i % 16)} <- R0`, words(128 * (16 * i + warp)));
    expect((16 * 128) / cyclesEach(step, { warps: 16, gpu })).toBeCloseTo(16, 0);
  });

  test('the lanes of an atomic on one address take turns', () => {
    const atomics = (stride) =>
      cyclesEach((run) => run('RED.E.ADD <- R0 R2', words(0, stride)), { gpu: { 'l2.atomicClocks': 1 }, repeats: 512 });
    expect([atomics(0), atomics(4)].map(Math.round)).toEqual([32, 4]);
  });
});

describe('traffic', () => {
  const reading = kernel((run) => {
    for (let i = 0; i < 8; i++) run('LDG.E R0 <- R2', words(128 * (i % 4)));
  });

  test('hits and misses are counted by the sector', () => {
    expect(time(reading).metrics).toMatchObject({
      globalLoadSectorHits: 16,
      l2ReadSectors: 16,
      l2ReadSectorHits: 0,
      dramBytesRead: 512,
    });
    expect(time(reading, { 'l1.enabled': false }).metrics).toMatchObject({
      globalLoadSectorHits: 0,
      l2ReadSectorHits: 16,
    });
  });

  test.each([
    [false, [256, 0]],
    [true, [512, 512]],
  ])('with cold caches %s, a host copy of half the data and two launches read %o from DRAM', (cold, bytes) => {
    const model = new Device({ ...PLAIN, 'launch.coldCaches': cold });
    model.copy('0', { kind: 'hostToDevice', address: BASE, bytes: 256 });
    expect([1, 2].map(() => runOn(model, reading).metrics.dramBytesRead)).toEqual(bytes);
  });

  test('written lines reach DRAM only when they are evicted', () => {
    const writing = kernel((run) => {
      for (let i = 0; i < 1024; i++) run('STG.E <- R0 R2', { pc: 0, ...words(128 * i) });
    });
    expect(time(writing).metrics.dramBytesWritten).toBe(0);
    expect(time(writing, { 'l2.sizeBytes': 16384 }).metrics.dramBytesWritten).toBe(1024 * 128 - 16384);
  });

  test('one offset in local memory is one line, and each warp has its own', () => {
    const built = kernel((run) => run('LDL R0 <- R1', { at: () => 0xfffc00 }), { warps: 2 });
    expect(time(built).metrics.dramBytesRead).toBe(2 * 128);
  });
});

describe('the clock for tensor work', () => {
  const HALVED = { 'clocks.tensorFactor': 0.5 };
  const chase = (product) => (run, i) => {
    if (i === 0) run(`${product} R8 <- R0 R4 R8`);
    run('LDG.E R2 <- R2', { ...words(4096 * i), pc: 16 });
  };

  test('one product makes L2 and DRAM take fewer cycles, unless it is FP64', () => {
    const [plain, slowed, wide] = ['FFMA', 'HMMA.16816.F32', 'DMMA.884'].map((product) =>
      cyclesEach(chase(product), { gpu: HALVED }),
    );
    // L1's 30 cycles stay, and the 170 of L2 and 300 of DRAM are halved.
    expect([plain, slowed, wide]).toEqual([500, 265, 500]);
  });

  test('slow cycles take longer, and the next kernel starts at the full clock', () => {
    const model = new Device({ ...PLAIN, ...HALVED, 'launch.coldCaches': true });
    const metricsOf = (product) =>
      runOn(
        model,
        kernel((run) => {
          for (let i = 0; i < 20; i++) chase(product)(run, i);
        }),
      ).metrics;
    const [before, slowed, after] = ['FFMA', 'HMMA.16816.F32', 'FFMA'].map(metricsOf);
    expect(slowed.durationNs).toBe(TURN_CYCLES + 2 * (slowed.cycles - TURN_CYCLES));
    expect([after.cycles, after.durationNs]).toEqual([before.cycles, before.cycles]);
  });
});
