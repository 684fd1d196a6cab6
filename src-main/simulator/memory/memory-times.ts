import { SECTOR_BYTES } from '../../trace/coalescer';
import type { Gpu } from '../config/parameters';
import { scramble } from '../policies/address-mapping';
import { ticksOf } from './calendar';

/** What L2 and DRAM take, in SM cycles. They keep their own clocks, so they take fewer when the SMs slow down. */
export class MemoryTimes {
  /** To the nearest slice of L2 and back, and how much further the farthest is. */
  leastLatency = 0;
  latencySpread = 0;
  farLatency = 0;
  /** A slice's work, by the number of sectors. */
  readonly readTicks = new Int32Array(5);
  readonly writeTicks = new Int32Array(5);
  atomicTicks = 0;
  /** Of a read that meets no queue and no refresh. */
  dramLatency = 0;
  queueCycles = 0;
  sectorTicks = 0;
  rowMissTicks = 0;
  refreshInterval = 1;
  refreshCycles = 0;
  /** By channel. */
  readonly refreshPhases: Int32Array;

  constructor(private readonly gpu: Gpu) {
    this.refreshPhases = new Int32Array(gpu['dram.channels']);
    this.setClock(1);
  }

  /** The SMs run at `factor` times `clocks.coreMhz`. */
  setClock(factor: number): void {
    this.timeL2(factor);
    this.timeDram(factor * this.gpu['clocks.coreMhz']);
  }

  private timeL2(factor: number): void {
    const { gpu } = this;
    const roundTrip = Math.max(1, Math.round(factor * (gpu['l2.latency'] - gpu['l1.latency'])));
    this.latencySpread = Math.min(Math.round(factor * gpu['l2.latencySpread']), roundTrip);
    this.leastLatency = roundTrip - (this.latencySpread >> 1);
    this.farLatency = Math.round(factor * gpu['l2.farLatency']);
    const clock = (factor * gpu['clocks.coreMhz']) / gpu['clocks.l2Mhz'];
    for (let sectors = 0; sectors < this.readTicks.length; sectors++) {
      this.readTicks[sectors] = ticksOf(clock * Math.ceil((sectors * SECTOR_BYTES) / gpu['l2.bytesPerClock']));
      this.writeTicks[sectors] = 2 * this.readTicks[sectors];
    }
    this.atomicTicks = ticksOf(clock * gpu['l2.atomicClocks']);
  }

  private timeDram(coreMhz: number): void {
    const { gpu, refreshPhases } = this;
    const cyclesIn = (ns: number): number => (ns * coreMhz) / 1000;
    const bytesPerCycle = (gpu['dram.bytesPerClock'] * gpu['clocks.dramMhz']) / coreMhz;
    this.dramLatency = Math.round(cyclesIn(gpu['dram.latencyNs']));
    this.queueCycles = Math.round(cyclesIn(gpu['dram.queueNs']));
    this.sectorTicks = ticksOf(SECTOR_BYTES / bytesPerCycle);
    this.rowMissTicks = ticksOf(cyclesIn(gpu['dram.rowMissNs']));
    this.refreshCycles = Math.round(cyclesIn(gpu['dram.refreshNs']));
    this.refreshInterval = Math.max(this.refreshCycles + 1, Math.round(cyclesIn(gpu['dram.refreshIntervalNs'])));
    // Evenly spaced refreshes would lock loops to their rhythm.
    for (let channel = 0; channel < refreshPhases.length; channel++) {
      refreshPhases[channel] = scramble(1 + (channel % gpu['dram.refreshGroups'])) % this.refreshInterval;
    }
  }
}
