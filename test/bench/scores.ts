import { sum } from '../../src-shared/collections';

export const rounded = (value) => Number(value.toFixed(1));
export const offPercent = (ours, truth) => rounded(100 * (ours / truth - 1));

/** A table of rows by name, and each column's mean and largest size. */
export function print(rows) {
  console.table(rows);
  const all = Object.values(rows);
  for (const key of Object.keys(all[0])) {
    const sizes = all.map((row) => Math.abs(row[key]));
    console.log(`${key}: mean ${rounded(sum(sizes, Number) / sizes.length)}, most ${Math.max(...sizes)}`);
  }
}
