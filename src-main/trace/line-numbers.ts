import { highWord, lowWord } from './bits';

export const LINE_BYTES = 128;
/** Lines are numbered in 30 bits, which keeps them small integers. */
export const LINE_BITS = 0x3fffffff;

/** Memory is numbered in zones of 128 MiB. */
export const ZONE_SHIFT = 20;
const ZONE_LINES = 1 << ZONE_SHIFT;
const IN_ZONE = ZONE_LINES - 1;
const PLACES = (LINE_BITS >> ZONE_SHIFT) + 1;
const FREE = -1;

/**
 * Gives each 128-byte line of global memory a number of its own. A zone takes the place that its address suggests, or
 * a free one where another zone has that. Only beyond 1,024 zones do two share a place.
 */
export class LineNumbers {
  private readonly zoneAt: Int32Array = new Int32Array(PLACES).fill(FREE);
  private readonly moved: Map<i32, i32> = new Map<i32, i32>();

  /** Takes the halves of an address. */
  lineOf(low: i32, high: i32): i32 {
    const zone = ((high & 0x1fffff) << 5) | (low >>> 27);
    const place = zone & (PLACES - 1);
    return ((this.zoneAt[place] === zone ? place : this.placeOf(zone)) << ZONE_SHIFT) | ((low >>> 7) & IN_ZONE);
  }

  lineAt(address: f64): i32 {
    return this.lineOf(lowWord(address), highWord(address));
  }

  /** Lines outside global memory are negative, and so are their addresses. */
  addressOf(line: i32): f64 {
    const zone: f64 = line < 0 ? line >> ZONE_SHIFT : this.zoneAt[line >> ZONE_SHIFT];
    return (zone * ZONE_LINES + (line & IN_ZONE)) * LINE_BYTES;
  }

  private placeOf(zone: i32): i32 {
    if (this.moved.has(zone)) return this.moved.get(zone) as i32;
    const suggested = zone & (PLACES - 1);
    const place = this.zoneAt[suggested] === FREE ? suggested : this.zoneAt.indexOf(FREE);
    if (place >= 0) this.zoneAt[place] = zone;
    if (place !== suggested) this.moved.set(zone, place >= 0 ? place : suggested);
    return place >= 0 ? place : suggested;
  }
}
