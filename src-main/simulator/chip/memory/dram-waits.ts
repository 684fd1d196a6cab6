import * as gpu from '../gpu';
import { scramble } from '../policies/address-mapping';
import type { MemoryTimes } from './memory-times';

/** The load is averaged over about this many cycles. */
const MEMORY_CYCLES: f64 = 2048;
/** Beyond this load, the calendar's own queue is what a read waits in. */
const MOST_LOAD = 0.92;
const DRAW_BITS = 15;
const DRAWS = 1 << DRAW_BITS;
/** Neighbouring pieces, among which those of one refresh group share their draw. */
const RUN_PIECES = 2048;

/** One of two numbers from 0 to 1. */
function drawOf(draws: i32, which: i32): f64 {
  return (f64((draws >> (which * DRAW_BITS)) & (DRAWS - 1)) + 0.5) / DRAWS;
}

/**
 * What a read waits for by chance: a refresh, a batch of writes, or a bank that is busy with another row. On a card,
 * these depend on the very nanosecond at which it comes. Here a read draws its place in their rhythms from
 * its piece of memory, and from how far its warp has come. The waits then have the card's distribution at the present load, tails included, and a small change
 * of timing does not draw them all again.
 */
export class DramWaits {
  /** The shares of the buses' time that reads and writes have lately taken. */
  private readLoad: f64 = 0;
  private writeLoad: f64 = 0;
  private readTicks: f64 = 0;
  private writeTicks: f64 = 0;
  private since: i32 = 0;

  constructor(private readonly times: MemoryTimes) {}

  /** The share of writes that have reads to turn the bus round for. */
  get turningShare(): f64 {
    return this.readLoad >= this.writeLoad ? 1 : this.readLoad / this.writeLoad;
  }

  restartClock(): void {
    this.readLoad = this.writeLoad = this.readTicks = this.writeTicks = 0;
    this.since = 0;
  }

  noteRead(ticks: i32): void {
    this.readTicks += ticks;
  }

  noteWrite(ticks: i32): void {
    this.writeTicks += ticks;
  }

  /** Every SM has reached `now`. */
  update(now: i32): void {
    const cycles: f64 = now - this.since;
    if (cycles <= 0) return;
    const weight = min(1, cycles / MEMORY_CYCLES);
    const capacity = cycles * this.times.busTicksPerCycle;
    this.readLoad += weight * (this.readTicks / capacity - this.readLoad);
    this.writeLoad += weight * (this.writeTicks / capacity - this.writeLoad);
    this.readTicks = this.writeTicks = 0;
    this.since = now;
  }

  /**
   * What has piled up during a pause drains at the rate that the load leaves free. Banks are a queue, whose wait is much
   * the same for all.
   */
  cyclesFor(piece: i32, round: i32): i32 {
    const times = this.times;
    const within = piece & (RUN_PIECES - 1);
    const draws = scramble(scramble(round + 1) + piece - within + (within % gpu.dram.refreshGroups));
    const load = min(MOST_LOAD, this.readLoad + this.writeLoad);
    const writes = min(load, this.writeLoad);
    const refresh = times.refreshCycles - (1 - load) * drawOf(draws, 0) * times.refreshInterval;
    const batch = writes > 0 ? (1 - (drawOf(draws, 1) * (1 - load + writes)) / writes) * times.writeBatchCycles : 0;
    const banks = (load * times.bankCycles) / (1 - load);
    // The waits overlap.
    return i32(max(max(refresh, batch), banks));
  }
}
