import { STALL_REASON_KEYS, type StallCycles, type StallReason } from '../../../src-shared/stalls';
import { Stall, STALL_COUNT } from '../codes';

/** Warp-cycles that one instruction has cost, by `Stall`. */
export type StallRow = number[];

export function emptyStallRow(): StallRow {
  return new Array<number>(STALL_COUNT).fill(0);
}

/** The reasons that occurred, each with its cycles row by row, and in total. */
export function tabulateStalls(rows: StallRow[]): {
  byInstruction: Partial<Record<StallReason, number[]>>;
  total: StallCycles;
} {
  const byInstruction: Partial<Record<StallReason, number[]>> = {};
  const total: StallCycles = {};
  STALL_REASON_KEYS.forEach((reason) => {
    const cycles = rows.map((row) => row[Stall[reason]]);
    const sum = cycles.reduce((a, b) => a + b, 0);
    if (sum === 0) return;
    byInstruction[reason] = cycles;
    total[reason] = sum;
  });
  return { byInstruction, total };
}
