import { saturateWord } from '../../numeric/words';
import type { Site } from '../../program/site';
import type { Shape } from './fragment';

const MAX_ROWS = 256;
const MAX_DEPTH = 256;

/** The operands of the product in hand, row-major: A is M by K, B is N by K and C is M by N. */
export const A = new Float64Array(32 * MAX_DEPTH);
export const B = new Float64Array(MAX_ROWS * MAX_DEPTH);
export const C = new Float64Array(32 * MAX_ROWS);

/** Two rows by four columns at a time, so that each load serves several products. */
function multiplyAdd(m: number, n: number, k: number, scale: number): void {
  for (let row = 0; row < m; row += 2) {
    for (let column = 0; column < n; column += 4) {
      // prettier-ignore
      let c00 = 0, c01 = 0, c02 = 0, c03 = 0, c10 = 0, c11 = 0, c12 = 0, c13 = 0;
      for (let a = row * k, end = a + k, b = column * k; a < end; a++, b++) {
        // prettier-ignore
        const a0 = A[a], a1 = A[a + k], b0 = B[b], b1 = B[b + k], b2 = B[b + 2 * k], b3 = B[b + 3 * k];
        c00 += a0 * b0;
        c01 += a0 * b1;
        c02 += a0 * b2;
        c03 += a0 * b3;
        c10 += a1 * b0;
        c11 += a1 * b1;
        c12 += a1 * b2;
        c13 += a1 * b3;
      }
      const at = row * n + column;
      C[at] += scale * c00;
      C[at + 1] += scale * c01;
      C[at + 2] += scale * c02;
      C[at + 3] += scale * c03;
      C[at + n] += scale * c10;
      C[at + n + 1] += scale * c11;
      C[at + n + 2] += scale * c12;
      C[at + n + 3] += scale * c13;
    }
  }
}

function countDifferences(m: number, n: number, k: number): void {
  for (let at = 0; at < m * n; at++) {
    const [a, b] = [Math.floor(at / n) * k, (at % n) * k];
    for (let depth = 0; depth < k; depth++) C[at] += A[a + depth] ^ B[b + depth];
  }
}

/** Gives the function that adds `scale` times the product of A and B to C. Sums are rounded once, when stored. */
export function productOf(site: Site, { m, n, k }: Shape, scale = 1): () => void {
  if (m > 32 || n > MAX_ROWS || k > MAX_DEPTH) site.fail('its shape is not known');
  // For single bits, `and` is the ordinary product.
  const add = site.pick(['xor', 'and']) === 'xor' ? countDifferences : multiplyAdd;
  const saturates = site.has('satfinite') && site.types[0] === 's32';
  for (const modifier of ['popc', 'sync', 'aligned', 'rn']) site.has(modifier);
  return () => {
    add(m, n, k, scale);
    if (saturates) for (let at = 0; at < m * n; at++) C[at] = saturateWord(C[at]);
  };
}
