import type { Tensor, Term } from '../design';

/** The span of one rank over a tile with these extents. The holes that strides and dilations leave count. */
export function rankWidth(rank: readonly Term[], extents: readonly number[]): number {
  let width = 1;
  for (const { dimension, coefficient } of rank) width += coefficient * (extents[dimension] - 1);
  return width;
}

/** Words in the bounding box of the points that a tile with these extents touches. */
export function tileWords({ ranks }: Tensor, extents: readonly number[]): number {
  let words = 1;
  for (const rank of ranks) words *= rankWidth(rank, extents);
  return words;
}

/** How far along a rank one step of a dimension moves. */
export function coefficientOf(rank: readonly Term[], dimension: number): number {
  let sum = 0;
  for (const term of rank) if (term.dimension === dimension) sum += term.coefficient;
  return sum;
}

/** Words of a tile that are new after it has moved by `step` along a dimension. */
export function slideWords(tensor: Tensor, extents: readonly number[], dimension: number, step: number): number {
  let overlap = 1;
  for (const rank of tensor.ranks)
    overlap *= Math.max(0, rankWidth(rank, extents) - coefficientOf(rank, dimension) * step);
  return tileWords(tensor, extents) - overlap;
}

/**
 * By dimension, what one step adds to a number that stands for a whole point of the tensor. Each rank is a digit with
 * room for differences of either sign, so moves and offsets can be added and compared as plain numbers.
 */
export function pointStrides({ ranks }: Tensor, bounds: readonly number[]): number[] {
  const strides = bounds.map(() => 0);
  let digit = 1;
  for (const rank of ranks) {
    for (const { dimension, coefficient } of rank) strides[dimension] += coefficient * digit;
    digit *= 2 * rankWidth(rank, bounds) - 1;
  }
  return strides;
}
