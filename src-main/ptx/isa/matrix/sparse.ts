import { readWord } from '../../machine/ports';
import type { Warp } from '../../machine/warp';
import type { Site } from '../../program/site';
import { bitsOf } from '../../syntax/types';
import { Fragment, type Shape, TILE_ROWS } from './fragment';

/** The reader of the A of `mma.sp`, whose registers hold two of every four elements and whose metadata says which. */
export function sparseMatrix(site: Site, { m, n, k }: Shape, type: string): Pick<Fragment, 'read'> {
  if (bitsOf(type) !== 16) site.fail('sparse matrices are supported for f16 and bf16 alone');
  const kept = new Fragment(site, site.operand(1), 'source', 'a', { m, n, k: k / 2 }, type);
  const metadata = site.source(site.operand(4), 'b32');
  // A lane describes 16 columns of two rows, and the selector says which lanes of each four do.
  const firstLane = (site.constantAt(5) * k) / 16;
  const values = new Float64Array((m * k) / 2);
  return {
    read(warp: Warp, into: Float64Array): void {
      kept.read(warp, values);
      into.fill(0, 0, m * k);
      values.forEach((value, at) => {
        const [row, within] = [Math.floor(at / (k / 2)), at % (k / 2)];
        const indices = readWord(warp, metadata, 4 * (row % TILE_ROWS) + firstLane + (within >> 3));
        const index = (indices >> (16 * (row >> 3) + 2 * (within & 7))) & 3;
        into[row * k + 4 * (within >> 1) + index] = value;
      });
    },
  };
}
