import { expect, test } from 'vitest';
import { totalMetrics } from '../../src-shared/metric-totals';

const total = (...all) => totalMetrics(all.map((metrics) => ({ metrics })));

test('counts add up, rates follow from the sums, and what no part has stays absent', () => {
  expect(total({ cycles: 100, warpInstructions: 100, ipc: 1 }, { cycles: 300, warpInstructions: 100 })).toEqual({
    cycles: 400,
    warpInstructions: 200,
    ipc: 0.5,
  });
});

test.each([
  [
    'cycles',
    [
      { cycles: 1, durationNs: 1 },
      { cycles: 3, durationNs: 1 },
    ],
    70,
  ],
  ['duration, where a part has no cycles', [{ cycles: 1, durationNs: 3 }, { durationNs: 1 }], 50],
  ['nothing, where there is no common clock', [{ cycles: 1 }, { durationNs: 3 }], 60],
])('a mean is weighted by %s', (_, [first, second], powerW) => {
  expect(total({ ...first, powerW: 40 }, { ...second, powerW: 80 }, {}).powerW).toBe(powerW);
});
