/** A launch's speed of light: for how much of its time each unit worked. As only counts go in, sampling gives it too. */
import { sum } from '../../../src-shared/collections';
import type { Metrics } from '../../../src-shared/metrics';
import { SECTOR_BYTES } from '../../trace/coalescer';
import { Pipe, PIPE_COUNT, Stall } from '../codes';
import type { Gpu } from '../config/parameters';
import type { Operation } from '../decode/operation';
import { TICKS_PER_CYCLE } from '../time';
import type { TrafficCounts } from './traffic';

export interface LaunchWork {
  operations: Operation[];
  /** By operation. */
  executions: number[];
  traffic: TrafficCounts;
  cycles: number;
  durationNs: number;
  /** Summed over the SMs, while they held a warp. */
  activeSmCycles: number;
}

/** Of the busiest pipe, or of the issue slots, summed over the sub-cores. */
function subCoreCycles({ operations, executions }: LaunchWork): number {
  const byPipe = new Array<number>(PIPE_COUNT).fill(0);
  operations.forEach(({ pipe, interval }, at) => (byPipe[pipe] += executions[at] * interval));
  byPipe[Pipe.none] = sum(executions, Number);
  return Math.max(...byPipe);
}

function passesEach({ pipe, kind, passes, bankPasses, stalls }: Operation): number {
  if (pipe !== Pipe.shared && pipe !== Pipe.global && kind !== 'warpgroupProduct') return 0;
  return Math.max(passes, bankPasses / (stalls[Stall.selected] || 1));
}

/** Of the banks, or of the port in either direction, summed over the SMs. */
function l1Cycles({ operations, executions, traffic }: LaunchWork, gpu: Gpu): number {
  return Math.max(
    sum(operations.keys(), (at) => executions[at] * passesEach(operations[at])) / gpu['lsu.passesPerCycle'],
    (traffic.deliveredSectors * SECTOR_BYTES) / gpu['interconnect.readBytesPerCycle'],
    (traffic.l2WriteSectors * SECTOR_BYTES) / gpu['interconnect.writeBytesPerCycle'],
  );
}

export function throughputsOf(work: LaunchWork, gpu: Gpu): Metrics {
  const { traffic, cycles, durationNs, activeSmCycles } = work;
  const share = (busy: number, capacity: number): number => (capacity > 0 ? Math.min(1, busy / capacity) : 0);
  const ofSlices = (ticks: number): number => share(ticks, TICKS_PER_CYCLE * cycles * gpu['l2.slices']);
  const dramBytesPerNs = (gpu['dram.channels'] * gpu['dram.bytesPerClock'] * gpu['clocks.dramMhz']) / 1000;
  return {
    smThroughput: share(subCoreCycles(work), cycles * gpu['sm.count'] * gpu['sm.subCores']),
    l1Throughput: share(l1Cycles(work, gpu), activeSmCycles),
    l2Throughput: ofSlices(traffic.l2ReadTicks + traffic.l2WriteTicks),
    dramThroughput: share(traffic.dramBytesRead + traffic.dramBytesWritten, dramBytesPerNs * durationNs),
    l2InputBusy: ofSlices(traffic.l2RequestTicks + traffic.l2WriteTicks),
    l2OutputBusy: ofSlices(traffic.l2ReadTicks),
  };
}
