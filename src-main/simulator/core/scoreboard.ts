import { later } from '../time';

const LONG_AGO = -0x100000;

/**
 * When the registers of an SM's warps can next be read and written. An entry is a cycle times 4, plus the origin of
 * the value that is awaited. Warps are given by their slot on the SM, and registers by their slot in the `Program`.
 */
export class Scoreboard {
  private entries = new Int32Array(0);
  private stride = 0;

  constructor(private readonly warps: number) {}

  /** For a warp that starts. A trace that is still being read may have brought more registers. */
  clear(warp: number, slotCount: number): void {
    if (slotCount > this.stride) this.widen(slotCount);
    for (let at = warp * this.stride, end = at + slotCount; at < end; at++) this.entries[at] = LONG_AGO;
  }

  entry(warp: number, slot: number): number {
    return this.entries[warp * this.stride + slot];
  }

  latest(warp: number, slots: number[]): number {
    const { entries } = this;
    const first = warp * this.stride;
    let latest = LONG_AGO;
    for (let i = 0; i < slots.length; i++) latest = later(latest, entries[first + slots[i]]);
    return latest;
  }

  /** Makes slots ready no sooner than `cycle`. */
  reserve(warp: number, slots: number[], cycle: number, origin: number): void {
    const { entries } = this;
    const first = warp * this.stride;
    const entry = (cycle << 2) | origin;
    for (let i = 0; i < slots.length; i++) if (entries[first + slots[i]] < entry) entries[first + slots[i]] = entry;
  }

  private widen(stride: number): void {
    const entries = new Int32Array(this.warps * stride);
    for (let warp = 0; warp < this.warps && this.stride > 0; warp++) {
      entries.set(this.entries.subarray(warp * this.stride, (warp + 1) * this.stride), warp * stride);
    }
    this.entries = entries;
    this.stride = stride;
  }
}
