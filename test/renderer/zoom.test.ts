import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { around, shifted, zoomTo } from '../../src-renderer/views/memory/zoom';

const whole = { totalRequests: 1000, totalBytes: 4096, time: [0, 1000], offsets: [0, 4096] };

test('zooming leaves the point under the pointer where it is', () => {
  expect(zoomTo(whole, around(0.5, 0.2, 1))).toEqual({ time: [100, 600], offsets: [2048, 4096] });
});

test('panning stops at the edge, and keeps the size of the view', () => {
  expect(zoomTo({ ...whole, time: [700, 900] }, shifted(2, 0)).time).toEqual([800, 1000]);
});

test('no series of zooms leaves the trace or shows nothing', async () => {
  const share = fc.double({ min: 0, max: 1, noNaN: true });
  await fc.assert(
    fc.property(fc.array(fc.tuple(fc.constantFrom(0.001, 0.5, 4), share, share)), (steps) => {
      let map = whole;
      for (const step of steps) map = { ...map, ...zoomTo(map, around(...step)) };
      for (const [[from, to], total] of [
        [map.time, 1000],
        [map.offsets, 4096],
      ])
        expect([from >= 0, from < to, to <= total]).toEqual([true, true, true]);
    }),
    { seed: 1 },
  );
});
