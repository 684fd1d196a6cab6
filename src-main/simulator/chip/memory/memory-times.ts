import { SECTOR_BYTES } from '../../../trace/coalescer';
import { later, rounded, sooner, ticksOf } from '../cycles';
import * as gpu from '../gpu';

/** A latency that is stated at `l2.latencyClockRatio`, where an L2 clock takes `clock` SM cycles. */
function l2Cycles(clock: f64, stated: f64): i32 {
  return rounded((stated * clock) / gpu.l2.latencyClockRatio);
}

function cyclesIn(coreMhz: f64, ns: f64): f64 {
  return (ns * coreMhz) / 1000;
}

/** What L2 and DRAM take, in SM cycles. They keep their own clocks, so they take fewer when the SMs slow down. */
export class MemoryTimes {
  /** To the nearest slice of L2 and back, and how much further the farthest is. */
  leastLatency: i32 = 0;
  latencySpread: i32 = 0;
  farLatency: i32 = 0;
  tagTicks: i32 = 0;
  /** A slice's work, by the number of sectors. */
  readonly readTicks: StaticArray<i32> = new StaticArray<i32>(5);
  readonly writeTicks: StaticArray<i32> = new StaticArray<i32>(5);
  atomicTicks: i32 = 0;
  /** Of a read that meets no queue and no refresh. */
  dramLatency: i32 = 0;
  queueCycles: i32 = 0;
  /** A channel's work, by the number of sectors, with refresh's share of the time. */
  readonly transferTicks: StaticArray<i32> = new StaticArray<i32>(5);
  rowMissTicks: i32 = 0;
  /** What all channels together can do. */
  readonly busTicksPerCycle: i32 = ticksOf(gpu.dram.channels);
  refreshInterval: i32 = 1;
  refreshCycles: i32 = 0;
  writeBatchCycles: i32 = 0;
  bankCycles: i32 = 0;

  constructor() {
    this.setClock(1);
  }

  /** The SMs run at `factor` times `clocks.coreMhz`. */
  setClock(factor: f64): void {
    this.timeL2(factor);
    this.timeDram(factor * gpu.clocks.coreMhz);
  }

  private timeL2(factor: f64): void {
    const clock = (factor * gpu.clocks.coreMhz) / gpu.clocks.l2Mhz;
    const roundTrip = later(1, l2Cycles(clock, gpu.l2.latency - gpu.l1.latency));
    this.latencySpread = sooner(l2Cycles(clock, gpu.l2.latencySpread), roundTrip);
    this.leastLatency = roundTrip - (this.latencySpread >> 1);
    this.farLatency = l2Cycles(clock, gpu.l2.farLatency);
    this.tagTicks = ticksOf(clock);
    for (let sectors = 0; sectors < this.readTicks.length; sectors++) {
      const clocks = (sectors * SECTOR_BYTES) / gpu.l2.bytesPerClock;
      this.readTicks[sectors] = ticksOf(clock * Math.max(1, clocks));
      this.writeTicks[sectors] = ticksOf(2 * clock * Math.max(1, clocks));
    }
    this.atomicTicks = ticksOf(clock * gpu.l2.atomicClocks);
  }

  private timeDram(coreMhz: f64): void {
    const bytesPerNs = (gpu.dram.bytesPerClock * gpu.clocks.dramMhz) / 1000;
    const usable = 1 - (gpu.dram.refreshBusShare * gpu.dram.refreshNs) / gpu.dram.refreshIntervalNs;
    for (let sectors = 1; sectors < this.transferTicks.length; sectors++)
      this.transferTicks[sectors] = ticksOf(cyclesIn(coreMhz, (sectors * SECTOR_BYTES) / bytesPerNs) / usable);
    this.rowMissTicks = ticksOf(cyclesIn(coreMhz, gpu.dram.rowMissNs) / usable);
    this.dramLatency = rounded(cyclesIn(coreMhz, gpu.dram.latencyNs));
    this.queueCycles = rounded(cyclesIn(coreMhz, gpu.dram.queueNs));
    this.refreshCycles = rounded(cyclesIn(coreMhz, gpu.dram.refreshNs));
    this.refreshInterval = rounded(cyclesIn(coreMhz, gpu.dram.refreshIntervalNs));
    this.writeBatchCycles = rounded(cyclesIn(coreMhz, gpu.dram.writeBatchNs));
    this.bankCycles = rounded(cyclesIn(coreMhz, gpu.dram.bankNs));
  }
}
