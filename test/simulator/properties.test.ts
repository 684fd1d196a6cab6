import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { time } from './kernels';
import { kernelOf, launch } from './random-launches';

function holds(check, changes = {}, keeps = () => true) {
  const property = fc.property(launch, (chosen) => {
    const built = kernelOf({ ...chosen, code: chosen.code.filter(keeps) });
    const gpu = { ...chosen.gpu, ...changes };
    const simulate = (more = {}, options = {}) => time(built, { ...gpu, ...more }, options);
    check({ timing: simulate(), counts: built.profile.metrics, gpu, blocks: chosen.blocks, simulate });
  });
  return fc.assert(property, { seed: 20261225, numRuns: 60 });
}

const total = (values) => values.reduce((a, b) => a + b, 0);

test('every warp retires, having issued every instruction', async () => {
  await holds(({ timing, counts, blocks }) => {
    expect(timing.stalls.selected).toBe(counts.warpInstructions);
    expect(total(timing.timeline.warpInstructions)).toBe(counts.warpInstructions);
    expect(timing.blocks.sm).toHaveLength(blocks);
  });
});

test('stalls are never negative, and add up to the cycles that warps were resident', async () => {
  await holds(
    ({ timing: { stalls, stallsByRow, metrics }, gpu }) => {
      expect(Math.min(...Object.values(stallsByRow).flat())).toBeGreaterThanOrEqual(0);
      expect(total(Object.values(stalls))).toBeCloseTo(
        metrics.achievedOccupancy * metrics.activeCycles * gpu['sm.maxWarps'],
        3,
      );
    },
    { 'sm.count': 1 },
  );
});

test('sectors are conserved from level to level', async () => {
  await holds(
    ({ timing: { metrics }, counts }) => {
      expect(metrics.globalLoadSectorHits + metrics.l2ReadSectors).toBe(counts.globalLoadSectors);
      expect(32 * (metrics.l2ReadSectors - metrics.l2ReadSectorHits)).toBe(metrics.dramBytesRead);
      expect(metrics.dramBytesWritten).toBeLessThanOrEqual(32 * counts.globalStoreSectors);
    },
    { 'l2.mergedReads': 1, 'dram.accessBytes': 32, 'fetch.perfect': true },
    ({ opcode }) => !/^(LDL|ATOMG)/.test(opcode),
  );
});

test('no SM issues more than its sub-cores can, and a run repeats exactly', async () => {
  await holds(({ timing, counts, gpu, simulate }) => {
    expect(timing.metrics.activeCycles * gpu['sm.count'] * gpu['sm.subCores']).toBeGreaterThanOrEqual(
      counts.warpInstructions,
    );
    expect(simulate()).toEqual(timing);
  });
});

const nextInTurn = (ready) => ready.afterLast() % ready.count;

test.each([
  ['gty', true, (ready) => ready.count - 1],
  ['gto', true, () => 0],
  ['oldest', false, () => 0],
  ['grr', true, nextInTurn],
  ['lrr', false, nextInTurn],
])('the scheduler %s does what a plug-in with its rule does', async (name, greedy, pick) => {
  const plugins = [{ name: 'own', schedulers: { own: () => ({ greedy, pick }) } }];
  await holds(({ timing, simulate }) => expect(simulate({ 'sm.scheduler': 'own' }, { plugins })).toEqual(timing), {
    'sm.scheduler': name,
  });
});
