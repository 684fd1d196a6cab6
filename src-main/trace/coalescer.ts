import { imul, lowestLane, lowWord, popcount } from './bits';
import { ADDRESS_PATTERN, ADDRESS_STRIDED } from './layout';
import { LineNumbers, ZONE_SHIFT } from './line-numbers';
import type { RecordCursor } from './record-cursor';

export const SECTOR_BYTES = 32;
/** A lane of a misaligned or local access can touch several lines. */
const MAX_LINES = 256;

const MEMO_SLOTS = 512;
const MEMO_KEY_WORDS = 4;
const MEMO_LINES = 32;
const MEMO_WORDS = MEMO_KEY_WORDS + MEMO_LINES;

/** The most lines that 32 lanes with no gaps between their sectors reach past the first. */
const RANGE_LINES = 9;

/** Only within a zone do line numbers follow addresses. */
function inOneZone(a: i32, b: i32): boolean {
  return (a ^ b) >> ZONE_SHIFT === 0;
}

/** How many of a line's four sectors a mask has. */
export function sectorsIn(sectorMask: i32): i32 {
  return popcount(sectorMask);
}

/** Turns a warp's access to global or local memory into the 128-byte lines, and the sectors of each, that it touches. */
export class Coalescer {
  readonly lines: Int32Array = new Int32Array(MAX_LINES);
  readonly sectorMasks: Int32Array = new Int32Array(MAX_LINES);
  lineCount: i32 = 0;
  sectorCount: i32 = 0;
  private readonly addresses: Float64Array = new Float64Array(32);
  /** A bit for each line number modulo 32 in `lines`, which spares most searches. */
  private filter: i32 = 0;
  /** Results for strides and patterns, relative to the first lane's line. */
  private readonly memo: Int32Array = new Int32Array(MEMO_SLOTS * MEMO_WORDS);

  constructor(private readonly numbers: LineNumbers = new LineNumbers()) {}

  coalesceGlobal(record: RecordCursor, widthBytes: i32): void {
    const words = record.words;
    const addressAt = record.addressAt;
    const addressForm = record.addressForm;
    if (addressForm !== ADDRESS_STRIDED && addressForm !== ADDRESS_PATTERN)
      return this.coalesceLanes(record, widthBytes);
    const low = words[addressAt];
    const line = this.numbers.lineOf(low, words[addressAt + 1]);
    const shape = words[addressAt + 2];
    const lanes = popcount(record.mask);
    if (addressForm === ADDRESS_STRIDED && shape >= 0 && shape <= SECTOR_BYTES && inOneZone(line, line + RANGE_LINES)) {
      return this.coalesceRange(line, low & 127, (lanes - 1) * shape + widthBytes);
    }
    const key = (low & 127) | (lanes << 7) | (widthBytes << 13) | (addressForm << 20);
    const slot = (imul(key ^ (shape << 11) ^ shape, 0x9e3779b1) >>> 23) * MEMO_WORDS;
    if (this.memo[slot] === key && this.memo[slot + 1] === shape && this.recall(slot, line)) return;
    this.coalesceLanes(record, widthBytes);
    this.remember(slot, key, shape, line);
  }

  /**
   * Local addresses are offsets within each thread's own memory, which the hardware interleaves: word w of every
   * lane lies in line w of the warp's area. Lines count down from `firstLine`, below every global line.
   */
  coalesceLocal(record: RecordCursor, widthBytes: i32, firstLine: i32, linesPerWarp: i32): void {
    const count = record.addresses(this.addresses);
    this.lineCount = this.sectorCount = this.filter = 0;
    for (let word = 0; 4 * word < widthBytes; word++) {
      for (let i = 0, rest = record.mask; i < count; i++, rest &= rest - 1) {
        const lane = lowestLane(rest);
        this.touch(firstLine - (((lowWord(this.addresses[i]) >>> 2) + word) % linesPerWarp), 1 << (lane >> 3));
      }
    }
  }

  /** Patterns are numbered anew in each kernel. */
  forgetPatterns(): void {
    for (let slot = 0; slot < this.memo.length; slot += MEMO_WORDS) this.memo[slot] = 0;
  }

  private coalesceRange(firstLine: i32, offset: i32, bytes: i32): void {
    const first = offset >> 5;
    const last = (offset + bytes - 1) >> 5;
    const count = (last >> 2) + 1;
    for (let i = 0; i < count; i++) {
      this.lines[i] = firstLine + i;
      this.sectorMasks[i] = 15;
    }
    this.sectorMasks[0] &= 15 << first;
    this.sectorMasks[count - 1] &= 15 >> (3 - (last & 3));
    this.lineCount = count;
    this.sectorCount = last - first + 1;
  }

  private coalesceLanes(record: RecordCursor, widthBytes: i32): void {
    const count = record.addresses(this.addresses);
    this.lineCount = this.sectorCount = this.filter = 0;
    for (let i = 0; i < count; i++) {
      const address = this.addresses[i];
      const offset = lowWord(address) & 127;
      this.touch(this.numbers.lineAt(address), 1 << (offset >> 5));
      const end = offset + widthBytes - 1;
      if (end >> 5 !== offset >> 5) this.touch(this.numbers.lineAt(address + widthBytes - 1), 1 << ((end >> 5) & 3));
    }
  }

  private touch(line: i32, sector: i32): void {
    const lines = this.lines;
    const sectorMasks = this.sectorMasks;
    const bit = 1 << (line & 31);
    let at = this.filter & bit ? this.lineCount - 1 : -1;
    while (at >= 0 && lines[at] !== line) at--;
    if (at < 0) {
      at = this.lineCount++;
      lines[at] = line;
      sectorMasks[at] = 0;
      this.filter |= bit;
    }
    if ((sectorMasks[at] & sector) === 0) this.sectorCount++;
    sectorMasks[at] |= sector;
  }

  private remember(slot: i32, key: i32, shape: i32, line: i32): void {
    const memo = this.memo;
    const lineCount = this.lineCount;
    memo[slot] = 0;
    if (lineCount > MEMO_LINES) return;
    for (let i = 0; i < lineCount; i++) {
      if (!inOneZone(line, this.lines[i])) return;
      memo[slot + MEMO_KEY_WORDS + i] = ((this.lines[i] - line) << 4) | this.sectorMasks[i];
    }
    memo[slot] = key;
    memo[slot + 1] = shape;
    memo[slot + 2] = lineCount;
    memo[slot + 3] = this.sectorCount;
  }

  /** False where the lines would reach into another zone. */
  private recall(slot: i32, line: i32): boolean {
    const memo = this.memo;
    const count = memo[slot + 2];
    for (let i = 0; i < count; i++) {
      const entry = memo[slot + MEMO_KEY_WORDS + i];
      if (!inOneZone(line, (this.lines[i] = line + (entry >> 4)))) return false;
      this.sectorMasks[i] = entry & 15;
    }
    this.lineCount = count;
    this.sectorCount = memo[slot + 3];
    return true;
  }
}
