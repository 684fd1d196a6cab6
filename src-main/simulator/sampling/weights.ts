/**
 * How much of a window's time goes to one execution of each instruction. Time goes to what causes it, not to who waits:
 * a wait for memory to the accesses, by the lines that they touch, and a wait for an issue slot to all that take slots.
 * The nearer the schedulers, a pipe or memory are to saturation, the less any wait matters and the more the use of that unit.
 */
import { maxBy, sum } from '../../../src-shared/collections';
import { Pipe, PIPE_COUNT, Stall } from '../codes';
import type { Operation } from '../decode/operation';
import type { StallRow } from '../statistics/stall-table';
import { executionsIn, warpCyclesOf, type Window } from './window';

const FOR_MEMORY = [Stall.longScoreboard, Stall.lgThrottle, Stall.drain];
const FOR_ISSUE = [Stall.notSelected, Stall.mathPipeThrottle, Stall.dispatchStall];
/** Waits that began before a window can make a rare instruction look dear, so none counts for more than so many others. */
const MOST_WEIGHT = 25;
/** A window's own cost of an instruction counts where it ran this share of what the stretch's mix would give it. */
const ENOUGH_SHARE = 0.1;

const waitsIn = (row: StallRow, reasons: number[]): number => sum(reasons, (reason) => row[reason]);

/** The lines that one execution touches, on average over all that were timed. */
export function linesOf({ lines, stalls }: Operation): number {
  return Math.max(1, lines / Math.max(1, stalls[Stall.selected]));
}

/** For each instruction, which window tells of it: the one at hand, the whole launch where that hardly ran it, or none. */
export function sourcesOf(window: Window, whole: Window, executions: Float64Array): (Window | undefined)[] {
  const enough = (ENOUGH_SHARE * window.instructions) / sum(executions, Number);
  return Array.from(executions, (count, index) =>
    executionsIn(window, index) > enough * count ? window : executionsIn(whole, index) > 0 ? whole : undefined,
  );
}

/** The schedulers and each pipe: the share of its cycles that were taken, and what each instruction takes. */
function unitsOf(window: Window, operations: Operation[], subCores: number): { load: number; use: number[] }[] {
  const cycles = window.cycles * subCores * sum(window.instructionsBySm.values(), (count) => Number(count > 0));
  const pipes = Array.from({ length: PIPE_COUNT }, (_, pipe: Pipe) =>
    operations.map((each) => (each.pipe === pipe ? each.interval : 0)),
  );
  return [operations.map(() => 1), ...pipes].map((use) => ({
    use,
    load: Math.min(1, sum(use.keys(), (index) => use[index] * executionsIn(window, index)) / cycles),
  }));
}

/** Shares of the window's time, for one execution. `sources` are those of `sourcesOf`. */
export function weightsOf(
  window: Window,
  sources: (Window | undefined)[],
  operations: Operation[],
  subCores: number,
): number[] {
  /** Scales what each instruction takes, so that the window's executions together take `total`. */
  function shared(total: number, amounts: number[]): number[] {
    const inWindow = sum(amounts.keys(), (index) => amounts[index] * executionsIn(window, index));
    return amounts.map((amount) => (inWindow > 0 ? (amount * total) / inWindow : 0));
  }
  const ownWaits = (row: StallRow): number => warpCyclesOf(row) - waitsIn(row, FOR_MEMORY) - waitsIn(row, FOR_ISSUE);
  const [own, memory] = [sum(window.stalls, ownWaits), sum(window.stalls, (row) => waitsIn(row, FOR_MEMORY))];
  const mostOwn = (MOST_WEIGHT * window.warpCycles) / window.instructions;
  const ownEach = operations.map((_, index) => {
    const row = sources[index]?.stalls[index];
    return row ? Math.min(mostOwn, ownWaits(row) / row[Stall.selected]) : own / window.instructions;
  });
  const lines = operations.map((operation) => (operation.pipe === Pipe.global ? linesOf(operation) : 0));
  // A warp that is starved or throttled is charged only when it next issues, so these two share all that is left.
  const issue = sum(window.stalls, (row) => waitsIn(row, FOR_ISSUE));
  const factor = Math.max(0, window.warpCycles - own) / Math.max(1, memory + issue);
  const forMemory = shared(factor * memory, lines);
  const forIssue = shared(
    factor * issue,
    operations.map(({ interval }) => interval),
  );
  const memoryUnit = { load: Math.min(1, (factor * memory) / window.warpCycles), use: lines };
  const { load, use } =
    maxBy([...unitsOf(window, operations, subCores), memoryUnit], (unit) => unit.load) ?? memoryUnit;
  const byWaits = shared(
    1 - load,
    ownEach.map((cycles, index) => cycles + forMemory[index] + forIssue[index]),
  );
  return shared(load, use).map((share, index) => {
    const source = sources[index];
    if (!source || source === window || use === memoryUnit.use) return share + byWaits[index];
    // It belongs to another phase, such as an epilogue, in which the window's busiest unit may well stand idle.
    const row = source.stalls[index];
    const waits =
      Math.min(mostOwn, (warpCyclesOf(row) - waitsIn(row, FOR_ISSUE)) / row[Stall.selected]) + forIssue[index];
    return byWaits[index] + Math.max(share, (load * waits) / window.warpCycles);
  });
}
