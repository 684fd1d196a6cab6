import { expect, test } from 'vitest';
import { formatChange } from '../../src-shared/format';

test.each([
  [0, '0%'],
  [0.125, '+12.5%'],
  [-0.5, '−50%'],
  [3.2, '×4.2'],
  [-0.9998, '÷5,000'],
  [-1, '−100%'],
])('a change of %d reads as %s', (change, text) => {
  expect(formatChange(change)).toBe(text);
});
