import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { heatMap } from '../../src-main/analysis';
import { drawHeatMap } from '../../src-main/analysis/heat-map/draw';
import { joinRegions, TouchedMemory } from '../../src-main/analysis/heat-map/regions';
import { TraceIndexer } from '../../src-main/analysis/heat-map/trace-index';
import { addLanes, addStrided, BASE, newContext, newWriter, traceOf } from './access-traces';

const FAR = BASE + 2 ** 34;
const total = (numbers) => numbers.reduce((a, b) => a + b, 0);

describe('a copy between two buffers 16 GiB apart', () => {
  const context = newContext();
  const writer = newWriter(context.chunks, ['LDG.E', 'STG.E'], { blocks: 4 });
  for (let block = 0; block < 4; block++) {
    addStrided(writer.warp(block, 3), 0, BASE + block * 128, 4);
    addStrided(writer.warp(block, 3), 1, FAR + block * 128, 4);
  }
  const trace = traceOf(writer);

  test('leaves out the gap, and names the instruction of each cell', () => {
    const map = heatMap(trace, { columns: 4, rows: 4 }, context);
    expect(map).toMatchObject({ totalRequests: 8, totalBytes: 1024, samplingRate: 1, launches: [{ kernelIndex: 0 }] });
    expect(map.rowAddresses).toEqual([BASE, BASE + 256, FAR, FAR + 256]);
    expect(map.cells.column).toEqual([0, 0, 1, 1, 2, 2, 3, 3]);
    expect(map.cells.row).toEqual([0, 2, 0, 2, 1, 3, 1, 3]);
    expect(map.cells.accesses).toEqual(Array(8).fill(32));
    expect(map.cells.instruction.map((i) => map.instructions[i].pc)).toEqual([0, 16, 0, 16, 0, 16, 0, 16]);
  });

  test('zooms down to one lane', () => {
    const map = heatMap(trace, { columns: 100, rows: 100, time: [5.2, 5.4], offsets: [788, 790] }, context);
    expect(map).toMatchObject({ columns: 1, rows: 1, time: [5, 6], offsets: [788, 792] });
    expect(map.accesses).toEqual([
      { time: 5, offset: 788, address: FAR + 276, bytes: 4, instruction: 0, block: [2, 0, 0], warp: 3, lane: 5 },
    ]);
    expect(map.instructions).toEqual([{ kernelIndex: 0, pc: 16, opcode: 'STG.E', operation: 'store' }]);
  });

  test('clamps a view that lies outside, and refuses one that is no view', () => {
    expect(heatMap(trace, { columns: 9e9, rows: 1, time: [-5, Infinity] }, context).time).toEqual([0, 8]);
    expect(heatMap(trace, { columns: 8, rows: 1, time: [50, 20] }, context).time).toEqual([7, 8]);
    expect(() => heatMap(trace, { columns: 0, rows: 1 }, context)).toThrow('at least one column');
  });
});

test('a trace with no global access gives an empty map', () => {
  const context = newContext();
  const map = heatMap(traceOf(newWriter(context.chunks, ['EXIT'])), { columns: 10, rows: 10 }, context);
  expect(map).toMatchObject({ totalRequests: 0, regions: [], cells: { accesses: [] }, accesses: [] });
});

describe('a trace too long for its sample', () => {
  const context = newContext();
  /** The lanes of every request, by time. */
  const requests = [];
  const noise = Array.from({ length: 997 }, (_, i) => (i * i * 31 + i) % 4001);
  const writers = [0, 1, 2].map((launch) => {
    const writer = newWriter(context.chunks, ['LDG.E', 'LDG.E', 'STG.E', 'FADD'], { blocks: 600 });
    for (let block = 0; block < (launch === 1 ? 1 : 600); block++) {
      for (let warp = 0; warp < 4; warp++) {
        const lanes = (addressOf) => Array.from({ length: 32 }, (_, lane) => addressOf(lane));
        const kinds = [
          lanes((lane) => BASE + (block * 4 + warp) * 128 + lane * 4),
          lanes((lane) => (lane % 3 ? undefined : FAR + 4 * noise[(requests.length + lane) % noise.length])),
          lanes((lane) => FAR * 2 + block * 64 + (lane >> 3) * 4096 + (lane & 7) * 4),
        ];
        // The one-block launch is long enough to cut a warp's stream into several segments.
        for (let turn = 0; turn < (launch === 1 ? 500 : 1); turn++)
          kinds.forEach((addresses, index) => {
            addLanes(writer.warp(block, warp), index, addresses);
            writer.warp(block, warp).add(3, -1);
            requests.push(addresses.filter((address) => address !== undefined));
          });
      }
      writer.endBlocks();
    }
    return writer;
  });
  const trace = traceOf(...writers);
  const index = new TraceIndexer(trace, [0, 1, 2], context.chunks, 3000).read(context);
  const draw = (view, budget) => drawHeatMap(trace, context.chunks, index, view, budget);

  function expectedCells(map) {
    const counts = new Map();
    const [width, height] = [(map.time[1] - map.time[0]) / map.columns, (map.offsets[1] - map.offsets[0]) / map.rows];
    for (let time = map.time[0]; time < Math.min(map.time[1], requests.length); time++)
      for (const address of requests[time]) {
        const region = index.axis.regions.find(({ start, end }) => address >= start && address < end);
        const row = Math.floor((region.offset + address - region.start - map.offsets[0]) / height);
        const cell = Math.floor((time - map.time[0]) / width) * map.rows + row;
        if (row >= 0 && row < map.rows) counts.set(cell, (counts.get(cell) ?? 0) + 1);
      }
    return [...counts].sort(([a], [b]) => a - b);
  }

  test('any view that is read from the trace is exact', () => {
    expect(index.pieces.length).toBeGreaterThan(6);
    const span = (length) => fc.tuple(fc.nat(length), fc.nat(length)).map((ends) => ends.sort((a, b) => a - b));
    const cells = fc.integer({ min: 1, max: 40 });
    const views = fc.record({
      time: span(requests.length),
      offsets: span(index.axis.totalBytes),
      columns: cells,
      rows: cells,
    });
    const property = fc.property(views, (view) => {
      const map = draw(view);
      const { column, row, accesses } = map.cells;
      expect(accesses.map((count, i) => [column[i] * map.rows + row[i], count])).toEqual(expectedCells(map));
      if (map.accesses) expect(map.accesses.length).toBe(total(accesses));
    });
    return fc.assert(property, { seed: 6, numRuns: 40 });
  });

  test('a view past the budget is estimated from the sample, evenly', () => {
    const map = draw({ columns: 4, rows: 1 }, { words: 0, requests: 2000 });
    expect(map.samplingRate).toBe(1 / 16);
    expect(map.accesses).toBeUndefined();
    expectedCells(map).forEach(([, count], cell) => expect(map.cells.accesses[cell] / count).toBeCloseTo(1, 1));
  });

  test('read in sittings, each map is exact as far as it goes, and the last is the whole', () => {
    const [copy, view] = [{ ...trace }, { columns: 7, rows: 9 }];
    const maps = [];
    while (maps.at(-1)?.fractionRead !== 1) maps.push(heatMap(copy, { ...view, withinMs: 0 }, context));
    expect(maps.length).toBeGreaterThan(3);
    expect(maps[0].totalRequests).toBeLessThan(requests.length);
    for (const { cells, totalRequests } of maps)
      expect(total(cells.accesses)).toBe(requests.slice(0, totalRequests).flat().length);
    expect(maps.at(-1)).toEqual(heatMap({ ...trace }, view, context));
  });

  test('a failed read is not taken for the end of the trace', () => {
    const [copy, view] = [{ ...trace }, { columns: 7, rows: 9 }];
    expect(() => heatMap(copy, view, newContext())).toThrow('lacks a part');
    expect(heatMap(copy, view, context).totalRequests).toBe(requests.length);
  });

  test('the narrowest view is exact on any budget', () => {
    const map = draw({ columns: 1, rows: 9, time: [9001, 9002] }, { words: 0, requests: 2000 });
    expect(map.accesses.map((access) => access.address)).toEqual(requests[9001]);
    expect(map.launches).toEqual([{ kernelIndex: 1, time: 7200 }]);
  });
});

describe('regions', () => {
  test('the narrowest gaps are closed first', () => {
    const regions = [0, 1000, 20, 100].map((start) => ({ start, end: start + 10 }));
    expect(joinRegions(regions, 2, 0)).toEqual([
      { start: 0, end: 110 },
      { start: 1000, end: 1010 },
    ]);
    expect(joinRegions(regions, 9, 10)).toHaveLength(3);
  });

  test('a span counts as covered only where it lies within one region', () => {
    const touched = new TouchedMemory();
    const lanes = Float64Array.from({ length: 32 }, (_, lane) => (lane < 16 ? BASE : FAR) + (lane % 16) * 256);
    for (let request = 0; request < 200_000; request++) touched.addLanes(lanes, 32);
    expect(touched.covers(FAR, FAR + 4095)).toBe(true);
    for (const span of [
      [FAR, FAR + 4096],
      [BASE - 1, BASE],
      [BASE, FAR],
    ])
      expect(touched.covers(...span)).toBe(false);
  });

  test('a large footprint coarsens the granules, and every address stays covered', () => {
    const touched = new TouchedMemory();
    for (let i = 0; i < 100_000; i++) touched.add(BASE + i * 4096);
    touched.add(FAR);
    expect(touched.regions()).toEqual([
      { start: BASE, end: BASE + 100_000 * 4096 },
      { start: FAR, end: FAR + touched.granuleBytes },
    ]);
  });
});
