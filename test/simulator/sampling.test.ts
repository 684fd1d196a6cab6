import { describe, expect, test } from 'vitest';
import { Device } from '../../src-main/simulator/device';
import { DEFAULT_BUDGET, scaledBudget } from '../../src-main/simulator/sampling/budget';
import { TraceSource } from '../../src-main/trace/trace-source';
import { enqueue, H100, kernel, runOn, words } from './kernels';

/** A thirty-third of an H100, with budgets that are smaller still. */
const GPU = {
  ...H100,
  'sm.count': 4,
  'sm.clusters': 2,
  'l2.sizeBytes': 1 << 20,
  'l2.slices': 4,
  'dram.channels': 4,
  'dram.refreshNs': 0,
  'registers.bankConflicts': false,
  'launch.blockLatency': 275,
};
const budget = scaledBudget(DEFAULT_BUDGET, 0.01);
const total = (values) => values.reduce((a, b) => a + b, 0);

function loop(run, turns, body) {
  run('S2R R0', { pc: 0 });
  for (let turn = 0; turn < turns; turn++) {
    run('IADD3 R1 <- R1', { pc: 16 });
    body(turn);
    run('BRA');
  }
  run('EXIT', { pc: 1024 });
}
const arithmetic = (run) => [0, 1, 2, 3, 4, 5].forEach((i) => run(`FFMA R${8 + (i % 3)} <- R4 R${8 + (i % 3)}`));

const KERNELS = {
  'many short blocks that stream': () =>
    kernel(
      (run, warp, block) =>
        loop(run, 1, () => {
          run('LDG.E R4 <- R0', words(128 * (8 * block + warp)));
          run('STG.E <- R0 R4', words((1 << 28) + 128 * (8 * block + warp)));
        }),
      { blocks: 6000, warps: 8 },
    ),
  'one wave of long blocks with barriers, which loads the SMs unevenly': () =>
    kernel(
      (run, warp, block) =>
        loop(run, 900, (turn) => {
          run('LDG.E R4 <- R0', words(128 * (64 * turn + 8 * block + warp)));
          arithmetic(run);
          run('BAR.SYNC');
        }),
      { blocks: 6, warps: 8 },
    ),
  'many waves of long blocks': () =>
    kernel(
      (run, warp, block) =>
        loop(run, 400, (turn) => {
          run('LDG.E R4 <- R0', words(128 * (1600 * block + 4 * turn + warp)));
          arithmetic(run);
        }),
      { blocks: 240, warps: 4, sharedBytes: 200_000 },
    ),
  'blocks of very uneven length': () =>
    kernel((run, _, block) => loop(run, block > 100 && block % 5 < 2 ? 100 + (block % 77) : 1, () => arithmetic(run)), {
      blocks: 400,
      warps: 4,
    }),
  'blocks whose warps are tied by named barriers': () =>
    kernel(
      (run, warp) =>
        loop(run, 300, () => {
          arithmetic(run);
          run('BAR.SYNC', { barrier: { id: 1 + (warp >> 1), threads: 64 } });
        }),
      { blocks: 64, warps: 4, sharedBytes: 200_000 },
    ),
};

describe.each(Object.entries(KERNELS))('%s', (_, build) => {
  let built;
  const both = (gpu) =>
    [{ budget }, { exact: true }].map((options) => runOn(new Device(gpu, options), (built ??= build())));

  test.each([{}, { 'sm.count': 3, 'clocks.dramMhz': 1000 }])('is timed in part, within its bound, on %j', (change) => {
    const [sampled, exact] = both({ ...GPU, ...change });
    expect([exact.sampling, sampled.diagnostics]).toEqual([undefined, []]);
    expect(sampled.sampling.detailedShare).toBeLessThan(0.6);
    expect(sampled.sampling.errorBound).toBeLessThan(0.1);
    expect(Math.abs(sampled.metrics.cycles / exact.metrics.cycles - 1)).toBeLessThan(sampled.sampling.errorBound);
    expect(sampled.stallsByRow.selected).toEqual(exact.stallsByRow.selected);
    expect(sampled.blocks.totalBlocks).toBe(exact.blocks.totalBlocks);
    for (const key of ['dramBytesRead', 'dramBytesWritten', 'achievedOccupancy'])
      expect(Math.abs(sampled.metrics[key] - exact.metrics[key]), key).toBeLessThanOrEqual(0.1 * exact.metrics[key]);
    const { warpInstructions, binCycles } = sampled.timeline;
    expect(total(warpInstructions) / exact.stalls.selected).toBeCloseTo(1, 3);
    expect(warpInstructions.length).toBe(Math.ceil((sampled.metrics.cycles - GPU['launch.latency']) / binCycles));
  });
});

const chain = (turns, shape = {}) => kernel((run) => loop(run, turns, () => arithmetic(run)), { warps: 4, ...shape });

test('a launch that takes little is timed whole', () => {
  const built = chain(20, { blocks: 150 });
  expect(runOn(new Device(GPU, { budget }), built)).toEqual(runOn(new Device(GPU, { exact: true }), built));
});

test('progress does not run ahead where the first blocks are the short ones', () => {
  const built = KERNELS['blocks of very uneven length']();
  const device = new Device(GPU, { budget });
  const fractions = [];
  const progress = (fraction) => fractions.push(fraction);
  device.synchronize(device.launch('0', { open: () => new TraceSource(built.reader()), ended() {}, progress }));
  expect(fractions[fractions.length >> 2]).toBeLessThan(0.8);
  expect(fractions.at(-1)).toBeGreaterThan(fractions[fractions.length >> 2]);
});

test('launches on two streams are sampled together, and still overlap', () => {
  const kernels = [chain(8000), chain(4000)];
  const [sampled, exact] = [{ budget }, { exact: true }].map((options) => {
    const device = new Device(GPU, options);
    const launches = kernels.map((built, at) => enqueue(device, built, `${at}`));
    device.synchronize();
    return launches;
  });
  sampled.forEach(({ timing, marker }, at) => {
    expect(timing.sampling.detailedShare).toBeLessThan(0.7);
    expect(marker.endNs / exact[at].marker.endNs).toBeCloseTo(1, 1);
  });
});

describe('like launches', () => {
  const [first, second] = ['first', 'second'].map((name, at) => chain(20 + 20 * at, { name, blocks: 8 }));
  const timingsOf = (launches, options) => {
    const device = new Device(GPU, options);
    return launches.map((built) => runOn(device, built));
  };
  const solver = Array.from({ length: 400 }, (_, at) => (at % 2 ? second : first));

  test('are mostly not timed, and take the time that they would', () => {
    const timings = timingsOf(solver, { budget });
    expect(timings.filter(({ sampling }) => !sampling).length).toBeLessThan(30);
    expect(timings.slice(-2).map(({ metrics }) => metrics)).toEqual(
      timingsOf(solver.slice(0, 4), { exact: true })
        .slice(-2)
        .map(({ metrics }) => metrics),
    );
  });

  test('one that turns out longer is scaled and says how unsure that is, and the next are timed', () => {
    const longer = chain(60, { name: 'first', blocks: 8 });
    const timings = timingsOf([...solver.slice(0, 80), longer, second, longer], { budget });
    const [guessed, , timed] = timings.slice(-3);
    expect([guessed.sampling.detailedShare, timed.sampling]).toEqual([0, undefined]);
    expect(guessed.stalls.selected).toBe(timed.stalls.selected);
    expect(Math.abs(guessed.metrics.cycles / timed.metrics.cycles - 1)).toBeLessThan(guessed.sampling.errorBound);
  });
});

test('groups of warps that took turns at one barrier do not mix there after a gap', () => {
  // In the second block, warp 2 comes soon after warp 0, and warp 1 last. Warp 0 then has the most left to do.
  const sleeps = [
    [0, 1000, 2000, 3000],
    [0, 30_000, 1000, 2000],
  ];
  const built = kernel(
    (run, warp, block) => {
      run('NANOSLEEP', { immediate: sleeps[block][warp] });
      run('BAR.SYNC', { barrier: { id: 1, threads: 64 } });
      run('NANOSLEEP', { immediate: warp === 0 && block === 1 ? 50_000 : 0 });
      run('EXIT');
    },
    { blocks: 2, warps: 4 },
  );
  function secondBlockUs(hasGap) {
    const device = new Device({ ...GPU, 'sm.count': 1, 'sm.maxBlocks': 1, 'clocks.coreMhz': 1000 });
    const source = new TraceSource(built.reader());
    const nextBlock = source.nextBlock.bind(source);
    source.nextBlock = (feed) => nextBlock(Object.assign(feed, { hasGap: hasGap && feed.number === 1 }));
    let blocks;
    device.synchronize(device.launch('0', { open: () => source, ended: (timing) => ({ blocks } = timing) }));
    return Math.round((blocks.endCycle[1] - blocks.startCycle[1]) / 1000);
  }
  expect([secondBlockUs(false), secondBlockUs(true)]).toEqual([51, 80]);
});
