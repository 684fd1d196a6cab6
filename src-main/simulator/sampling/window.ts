/** A window is a stretch of a launch that is timed in detail, and from which the cost of skipped work is learnt. */
import { sum } from '../../../src-shared/collections';
import { Stall } from '../codes';
import type { LaunchRun } from '../launch-run';
import type { StallRow } from '../statistics/stall-table';
import { TRAFFIC_KEYS, type TrafficCounts } from '../statistics/traffic';
import type { ResidentBlock } from '../tenancy';

export interface Window {
  cycles: number;
  /** Summed over the blocks, and over the warps, that were resident. */
  blockCycles: number;
  warpCycles: number;
  endedBlocks: number;
  instructions: number;
  work: number;
  /** By static instruction. */
  stalls: StallRow[];
  traffic: TrafficCounts;
  instructionsBySm: Map<number, number>;
  /** Of the blocks that are resident at its end. */
  instructionsByBlock: Map<ResidentBlock, number>;
}

/** All of a launch so far. */
export function windowSinceStart(launch: LaunchRun): Window {
  const blocks = [...launch.tenancies.values()].flatMap((tenancy) => tenancy.blocks);
  const now = launch.startCycle + launch.timedCycles;
  const traffic = launch.onChip.readCounts();
  return {
    cycles: launch.timedCycles,
    blockCycles: launch.blockCycles,
    warpCycles: launch.warpCycles + sum(blocks, (block) => block.warpCyclesUntil(now)),
    endedBlocks: launch.endedBlocks,
    instructions: launch.issued,
    work: launch.work,
    stalls: launch.program.operations.map(({ stalls }) => stalls),
    traffic,
    instructionsBySm: new Map([...launch.tenancies].map(([sm, { issued }]) => [sm, issued])),
    instructionsByBlock: new Map(blocks.map((block) => [block, block.timedInstructions])),
  };
}

/** `a` plus `sign` times `b`. */
function combine(a: Window, b: Window, sign: number): Window {
  const add = (first = 0, second = 0): number => first + sign * second;
  const addEach = <Key>(first: Map<Key, number>, second: Map<Key, number>): Map<Key, number> =>
    new Map([...first].map(([key, count]) => [key, add(count, second.get(key))]));
  const rows = a.stalls.length >= b.stalls.length ? a.stalls : b.stalls;
  return {
    cycles: add(a.cycles, b.cycles),
    blockCycles: add(a.blockCycles, b.blockCycles),
    warpCycles: add(a.warpCycles, b.warpCycles),
    endedBlocks: add(a.endedBlocks, b.endedBlocks),
    instructions: add(a.instructions, b.instructions),
    work: add(a.work, b.work),
    stalls: rows.map((row, index) => row.map((_, reason) => add(a.stalls[index]?.[reason], b.stalls[index]?.[reason]))),
    traffic: Object.fromEntries(TRAFFIC_KEYS.map((key) => [key, add(a.traffic[key], b.traffic[key])])) as TrafficCounts,
    instructionsBySm: addEach(a.instructionsBySm, b.instructionsBySm),
    instructionsByBlock: addEach(a.instructionsByBlock, b.instructionsByBlock),
  };
}

export const windowBetween = (start: Window, end: Window): Window => combine(end, start, -1);
export const joined = (a: Window, b: Window): Window => combine(a, b, 1);

export const executionsIn = ({ stalls }: Window, index: number): number => stalls[index]?.[Stall.selected] ?? 0;
export const warpCyclesOf = (row: StallRow = []): number => sum(row, (cycles) => cycles);
export const residentBlocksIn = ({ blockCycles, cycles }: Window): number => blockCycles / cycles;
