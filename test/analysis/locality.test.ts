import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { analyseMemory } from '../../src-main/analysis';
import { LruStack } from '../../src-main/analysis/locality/lru-stack';
import { ReuseTracker } from '../../src-main/analysis/locality/reuse';
import { JobCancelled } from '../../src-shared/job-requests';
import { addLanes, addStrided, BASE, newContext, newWriter, traceOf } from './access-traces';

const SEEDED = { seed: 6, numRuns: 30 };

function naiveDepths(keys) {
  const stack = [];
  return keys.map((key) => {
    const at = stack.lastIndexOf(key);
    const depth = at < 0 ? -1 : stack.length - 1 - at;
    if (at >= 0) stack.splice(at, 1);
    stack.push(key);
    return depth;
  });
}

const keyStreams = fc
  .integer({ min: 1, max: 3000 })
  .chain((range) => fc.array(fc.integer({ min: -range, max: range }), { minLength: 1, maxLength: 6000, size: 'max' }));

const oneSector = (sector) => ({
  lines: [sector >>> 2],
  sectorMasks: [1 << (sector & 3)],
  lineCount: 1,
  sectorCount: 1,
});

describe('reuse distance', () => {
  test('the stack gives the depths of a naive one, as it grows and renumbers', () => {
    const property = fc.property(keyStreams, (keys) => {
      const stack = new LruStack();
      expect(keys.map((key) => stack.touch(key, 1))).toEqual(naiveDepths(keys));
    });
    return fc.assert(property, SEEDED);
  });

  test('each point of the curve is what an LRU cache of that size misses', () => {
    const property = fc.property(keyStreams, (keys) => {
      const tracker = new ReuseTracker();
      for (const key of keys) tracker.touch(oneSector(key), 1);
      const depths = naiveDepths(keys);
      const { missRatioCurve, histogram, coldShare } = tracker.profile();
      for (const { cacheBytes, missRatio } of missRatioCurve)
        expect(missRatio).toBeCloseTo(depths.filter((d) => d < 0 || d * 32 >= cacheBytes).length / keys.length, 12);
      expect(missRatioCurve.at(-1).missRatio).toBe(coldShare);
      expect(histogram.reduce((total, bin) => total + bin.share, coldShare)).toBeCloseTo(1, 12);
    });
    return fc.assert(property, SEEDED);
  });

  test.each([
    ['memory', { mostSectors: 4000, accessesPerRate: Infinity, fewestSectors: 0 }],
    ['time', { mostSectors: Infinity, accessesPerRate: 20_000, fewestSectors: 4000 }],
  ])('a sample that saves %s finds the same cliff, and says that it is one', (_, limits) => {
    const tracker = new ReuseTracker(limits);
    for (let pass = 0; pass < 4; pass++)
      for (let sector = 0; sector < 48_000; sector++) tracker.touch(oneSector(sector), 1);
    const { missRatioCurve, samplingRate } = tracker.profile();
    const missRatioAt = (bytes) => missRatioCurve.find((point) => point.cacheBytes === bytes).missRatio;
    expect(samplingRate).toBeLessThan(0.2);
    expect(missRatioAt(2 ** 20)).toBeGreaterThan(0.95);
    expect(missRatioAt(2 ** 21)).toBeCloseTo(0.25, 1);
    expect(tracker.footprint().bytes / (48_000 * 32)).toBeCloseTo(1, 1);
  });
});

describe('analyseMemory', () => {
  function sampleKernel(chunks) {
    const writer = newWriter(chunks, ['LDG.E', 'STG.E', 'LDG.E.64', 'LDS', 'FADD', 'LDG.E', 'LD.E']);
    for (let warp = 0; warp < 2; warp++) {
      const stream = writer.warp(0, warp);
      for (let i = 0; i < 4; i++) {
        addStrided(stream, 0, BASE + warp * 512 + i * 128, 4);
        stream.add(4, -1);
      }
      addStrided(stream, 1, BASE + 0x10_0000 + warp * 4, 4096);
      addStrided(stream, 2, BASE, 0);
      addStrided(stream, 3, 0x400, 4);
      addLanes(stream, 5, [BASE + 64, BASE, undefined, BASE + 512, BASE + 96]);
      addStrided(stream, 6, 0x7e00_0000_0400, 4);
    }
    return writer;
  }

  test('counts global accesses alone, and tells how each instruction strides', () => {
    const context = newContext();
    const { requests, footprint, strides, reuse } = analyseMemory(traceOf(sampleKernel(context.chunks)), {}, context);
    expect(requests).toBe(14);
    expect(footprint).toEqual({ bytes: 2048, readBytes: 1024, writtenBytes: 1024 });
    expect(reuse).toMatchObject({ accesses: 32 + 64 + 2 + 8, coldShare: 64 / 106, samplingRate: 1 });
    expect(strides).toMatchObject([
      { pc: 16, pattern: 'strided', laneStrideBytes: 4096, loopStrideBytes: null, requests: 2, sectors: 64 },
      { pc: 0, pattern: 'contiguous', laneStrideBytes: 4, loopStrideBytes: 128, requests: 8, sectors: 32 },
      { pc: 80, pattern: 'irregular', laneStrideBytes: null, sectors: 8 },
      { pc: 32, pattern: 'broadcast', laneStrideBytes: 0, widthBytes: 8, patternShare: 1 },
    ]);
  });

  test('adds up launches of one kernel, or takes the one asked for', () => {
    const context = newContext();
    const trace = traceOf(sampleKernel(context.chunks), sampleKernel(context.chunks));
    const all = analyseMemory(trace, {}, context);
    expect(all).toMatchObject({ requests: 28, footprint: { bytes: 2048 } });
    expect(all.strides[0]).toMatchObject({ kernelIndex: 0, requests: 4, loopStrideBytes: null });
    expect(analyseMemory(trace, { kernelIndex: 1 }, context).strides[0]).toMatchObject({ kernelIndex: 1, requests: 2 });
    expect(() => analyseMemory(trace, { kernelIndex: 2 }, context)).toThrow('the trace has no launch 3');
  });

  test('a cancelled pass stops, and leaves no half result behind', () => {
    const context = newContext();
    const trace = traceOf(sampleKernel(context.chunks), sampleKernel(context.chunks));
    expect(() => analyseMemory(trace, {}, { ...context, isCancelled: () => true })).toThrow(JobCancelled);
    expect(analyseMemory(trace, {}, context).requests).toBe(28);
  });

  test('a kernel that touches no memory has an empty analysis', () => {
    const context = newContext();
    const analysis = analyseMemory(traceOf(newWriter(context.chunks, ['EXIT'])), {}, context);
    expect(analysis).toMatchObject({ requests: 0, strides: [], reuse: { accesses: 0, missRatioCurve: [] } });
  });
});
