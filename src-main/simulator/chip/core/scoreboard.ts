import type { Origin } from '../../codes';
import { later } from '../cycles';
import * as gpu from '../gpu';

const ORIGIN_BITS = 2;

/** An entry packs the cycle from which a register is ready with the origin of its value, so the latest is the largest. */
function entryOf(cycle: i32, origin: Origin): i32 {
  return (cycle << ORIGIN_BITS) | origin;
}

export function cycleOf(entry: i32): i32 {
  return entry >> ORIGIN_BITS;
}

export function originOf(entry: i32): Origin {
  return entry & ((1 << ORIGIN_BITS) - 1);
}

export function delayed(entry: i32, cycles: i32): i32 {
  return entry + (cycles << ORIGIN_BITS);
}

const LONG_AGO = -0x40000 << ORIGIN_BITS;

/**
 * When the registers of an SM's warps can next be read and written. Warps are given by their slot on the SM, and
 * registers by their slot in the `Program`.
 */
export class Scoreboard {
  private entries: StaticArray<i32> = new StaticArray<i32>(0);
  private stride: i32 = 0;

  /** For a warp that starts. */
  clear(warp: i32): void {
    this.entries.fill(LONG_AGO, warp * this.stride, (warp + 1) * this.stride);
  }

  /** A kernel's table can grow while it runs, and bring more registers. */
  fit(slotCount: i32): void {
    if (slotCount <= this.stride) return;
    const entries = new StaticArray<i32>(gpu.sm.maxWarps * slotCount).fill(LONG_AGO);
    for (let warp = 0; warp < gpu.sm.maxWarps; warp++)
      for (let slot = 0; slot < this.stride; slot++) entries[warp * slotCount + slot] = this.entry(warp, slot);
    this.entries = entries;
    this.stride = slotCount;
  }

  entry(warp: i32, slot: i32): i32 {
    return this.entries[warp * this.stride + slot];
  }

  latest(warp: i32, slots: StaticArray<i32>): i32 {
    const entries = this.entries;
    const first = warp * this.stride;
    let latest = LONG_AGO;
    for (let i = 0; i < slots.length; i++) latest = later(latest, entries[first + slots[i]]);
    return latest;
  }

  /** Makes slots ready no sooner than `cycle`. */
  reserve(warp: i32, slots: StaticArray<i32>, cycle: i32, origin: Origin): void {
    const entries = this.entries;
    const first = warp * this.stride;
    const entry = entryOf(cycle, origin);
    for (let i = 0; i < slots.length; i++) {
      const at = first + slots[i];
      entries[at] = later(entries[at], entry);
    }
  }
}
