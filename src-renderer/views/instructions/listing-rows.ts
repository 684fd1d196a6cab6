import { entryOf, sum } from '../../../src-shared/collections';
import type { Listing } from '../../../src-shared/kernel';
import { STALL_REASON_KEYS, type StallReason } from '../../../src-shared/stalls';

/** One instruction, or all those of one source line, as positions in the listing. */
export type ListingRow = number[];

export function instructionRows(listing: Listing): ListingRow[] {
  return listing.pc.map((_, at) => [at]);
}

export function sourceRows({ line = [] }: Listing): ListingRow[] {
  const rows = new Map<number, ListingRow>();
  line.forEach((number, at) => entryOf(rows, number, () => []).push(at));
  return [...rows].sort(([a], [b]) => a - b).map(([, row]) => row);
}

export function isSameCode(a: Listing, b: Listing): boolean {
  return a.pc.length === b.pc.length && a.pc.every((pc, at) => pc === b.pc[at] && a.opcode[at] === b.opcode[at]);
}

export function totalOf(row: ListingRow, column: number[]): number {
  return sum(row, (at) => column[at]);
}

/** The reasons that the row's warp cycles went to, the largest first. */
export function stallsOf(row: ListingRow, { stalls = {} }: Listing): { reason: StallReason; cycles: number }[] {
  return STALL_REASON_KEYS.map((reason) => ({ reason, cycles: totalOf(row, stalls[reason] ?? []) }))
    .filter(({ cycles }) => cycles > 0)
    .sort((a, b) => b.cycles - a.cycles);
}

/** Warp cycles by instruction, all reasons together. */
export function cyclesByInstruction({ pc, stalls = {} }: Listing): number[] {
  const columns = Object.values(stalls);
  return pc.map((_, at) => sum(columns, (column) => column[at]));
}
