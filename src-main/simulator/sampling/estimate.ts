/**
 * Prices work that was skipped. Its executions of each instruction are known exactly, and the windows beside it give a
 * cost for one execution. So a stretch with another mix than theirs, such as more of a loop and less of its prologue, is
 * still priced rightly.
 */
import { sum } from '../../../src-shared/collections';
import type { Sampling } from '../../../src-shared/run';
import { Stall } from '../codes';
import type { Operation } from '../decode/operation';
import type { Insertion } from '../statistics/timeline';
import { emptyStallRow, type StallRow } from '../statistics/stall-table';
import { TRAFFIC_COUNTERS, TRAFFIC_KEYS, type TrafficCounts } from '../statistics/traffic';
import { SECTOR_BYTES } from '../../trace/coalescer';
import { linesOf, sourcesOf, weightsOf } from './weights';
import { executionsIn, joined, residentBlocksIn, warpCyclesOf, type Window } from './window';

/** Work that was run and not timed. */
export interface SkippedStretch {
  atCycle: number;
  /** By static instruction. */
  executions: Float64Array;
  /** On average, and the SMs that held them. */
  residentBlocks: number;
  smCount: number;
  before: Window;
  /** The launch had only just begun in `before`, so the caches were still cold. */
  followsOpening: boolean;
  after?: Window;
}

/** A launch's decoded instructions, how many of them an SM can issue at once, and what all of L2 can do in a cycle. */
export interface Code {
  operations: Operation[];
  subCores: number;
  l2TicksPerCycle: number;
}

export interface Estimate extends Insertion, Pick<SkippedStretch, 'smCount'> {
  /** By static instruction. */
  stalls: (StallRow | undefined)[];
  traffic: TrafficCounts;
  /** How far `cycles` may be off for want of more windows. */
  doubtCycles: number;
}

/** With this much of a change in resident blocks, a window says nothing about the stretch before it. */
const LIKE_RESIDENCY = 0.12;
/** What estimates miss even where all windows agree, as a share of the estimated time. docs/validation.md has the method. */
const BIAS = 0.025;
/** Any gap sends what is timed after it down another path, as a nudge of a parameter would. A share of the whole time. */
const NOISE = 0.01;
/** The doubt about a stretch with a window on one side only, and about instructions that no window has timed. */
const ONE_SIDED = 0.02;
const UNTIMED = 0.5;
/** The doubt about time that is saved by shared replies. Blocks share them while they keep step, which a gap preserves. */
const DRIFT = 0.3;

/** The share of a window's work that L2 would have been too slow for, had no reads shared a reply. */
function owedToSharing({ traffic, cycles }: Window, { l2TicksPerCycle }: Code): number {
  const unsharedTicks = (traffic.l2ReadTicks * traffic.deliveredSectors) / traffic.l2ReadSectors;
  return Math.max(0, 1 - (cycles * l2TicksPerCycle) / unsharedTicks) || 0;
}

function cyclesBy(
  window: Window,
  whole: Window,
  stretch: SkippedStretch,
  code: Code,
): { all: number; untimed: number } {
  const { executions, residentBlocks } = stretch;
  const sources = sourcesOf(window, whole, executions);
  const weights = weightsOf(window, sources, code.operations, code.subCores);
  const cyclesOf = (index: number): number =>
    (executions[index] * weights[index] * window.blockCycles) / residentBlocks;
  return {
    all: sum(executions.keys(), cyclesOf),
    untimed: sum(executions.keys(), (index) => (sources[index] ? 0 : cyclesOf(index))),
  };
}

/** Waits stay with the instructions that had them, and are scaled to the warps that were resident. */
function stallsOf(window: Window, whole: Window, executions: Float64Array, warpCycles: number): Estimate['stalls'] {
  const meanRow = emptyStallRow().map((_, reason) => sum(window.stalls, (row) => row[reason]));
  const rows = sourcesOf(window, whole, executions).map((source, index) => {
    const row = source?.stalls[index] ?? meanRow;
    return executions[index] > 0 ? row.map((cycles) => (cycles * executions[index]) / row[Stall.selected]) : undefined;
  });
  const issued = sum(executions, Number);
  const factor = Math.max(0, warpCycles - issued) / Math.max(1, sum(rows, warpCyclesOf) - issued);
  return rows.map((row, index) =>
    row?.map((cycles, reason: Stall) => (reason === Stall.selected ? executions[index] : cycles * factor)),
  );
}

function movesMemory({ kind, access, bypasses }: Operation): 'loads' | 'writes' | undefined {
  if (kind === 'bulkCopy') return bypasses ? 'writes' : 'loads';
  if (!access || access.space === 'shared') return undefined;
  return access.operation === 'load' ? 'loads' : 'writes';
}

function trafficOf(windows: Window[], executions: Float64Array, operations: Operation[]): TrafficCounts {
  const counts = TRAFFIC_KEYS.map((key) => {
    const cause = TRAFFIC_COUNTERS[key];
    const causes = [...operations.keys()].filter((index) => {
      const moves = movesMemory(operations[index]);
      return moves !== undefined && (cause === 'accesses' || cause === moves);
    });
    const timedIn = (window: Window): number =>
      sum(causes, (index) => linesOf(operations[index]) * executionsIn(window, index));
    const teacher = windows.find((window) => timedIn(window) > 0);
    return [
      key,
      teacher
        ? (teacher.traffic[key] * sum(causes, (index) => linesOf(operations[index]) * executions[index])) /
          timedIn(teacher)
        : 0,
    ];
  });
  return Object.fromEntries(counts) as TrafficCounts;
}

/** The windows on either side of the stretch that are like it. */
function teachersOf({ before, after, followsOpening, residentBlocks }: SkippedStretch): Window[] {
  if (!after || Math.abs(residentBlocksIn(after) / residentBlocks - 1) > LIKE_RESIDENCY) return [before];
  return followsOpening ? [after] : [before, after];
}

export function estimate(stretch: SkippedStretch, whole: Window, code: Code): Estimate {
  const { executions, residentBlocks } = stretch;
  const teachers = teachersOf(stretch);
  const pooled = teachers.reduce(joined);
  const { all: cycles, untimed } = cyclesBy(pooled, whole, stretch, code);
  const [first, second] = teachers.map((window) => cyclesBy(window, whole, stretch, code).all);
  const spread = teachers.length > 1 ? Math.abs(first - second) : ONE_SIDED * cycles;
  const drift = pooled.endedBlocks < residentBlocks ? DRIFT * owedToSharing(pooled, code) * cycles : 0;
  const stalls = stallsOf(
    pooled,
    whole,
    executions,
    (cycles * residentBlocks * pooled.warpCycles) / pooled.blockCycles,
  );
  const traffic = trafficOf([pooled, whole], executions, code.operations);
  return {
    atCycle: stretch.atCycle,
    smCount: stretch.smCount,
    cycles: Math.round(cycles),
    doubtCycles: Math.max(spread, drift) + UNTIMED * untimed,
    stalls,
    traffic,
    warpInstructions: sum(executions, Number),
    warpCycles: sum(stalls, warpCyclesOf),
    l2Bytes: SECTOR_BYTES * (traffic.l2ReadSectors + traffic.l2WriteSectors),
    dramBytes: traffic.dramBytesRead + traffic.dramBytesWritten,
  };
}

/**
 * When dirty sectors leave L2 depends on all that came before, which no window shows. But what is dirtied must be
 * written, except for its share of the last `heldBytes` that came into L2.
 */
export function withWriteBacks(skipped: Estimate[], timed: TrafficCounts, heldBytes: number): Estimate[] {
  const all = [timed, ...skipped.map(({ traffic }) => traffic)];
  const dirtied = SECTOR_BYTES * sum(all, ({ dirtiedSectors }) => dirtiedSectors);
  const written = dirtied * Math.max(0, 1 - heldBytes / (dirtied + sum(all, ({ dramBytesRead }) => dramBytesRead)));
  const untimed = Math.max(0, written - timed.dramBytesWritten) || 0;
  return skipped.map((each) => {
    const dramBytesWritten = (untimed * each.cycles) / sum(skipped, ({ cycles }) => cycles) || 0;
    return {
      ...each,
      traffic: { ...each.traffic, dramBytesWritten },
      dramBytes: each.traffic.dramBytesRead + dramBytesWritten,
    };
  });
}

/** Doubts about different stretches are taken to be independent. The bias is common to all. */
export function samplingOf(skipped: Estimate[], timedInstructions: number, cycles: number): Sampling {
  const doubt = Math.sqrt(sum(skipped, ({ doubtCycles }) => doubtCycles ** 2));
  return {
    detailedShare: timedInstructions / (timedInstructions + sum(skipped, (each) => each.warpInstructions)),
    errorBound: NOISE + (BIAS * sum(skipped, (each) => each.cycles) + doubt) / cycles,
  };
}
