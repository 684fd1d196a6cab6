import { KernelFault } from '../../machine/fault';
import { SHARED_START } from '../../machine/memory';
import { type Port, readWord } from '../../machine/ports';
import type { Warp } from '../../machine/warp';
import { bitsOf } from '../../syntax/types';
import { type Unpacker, unpackerOf } from './packing';
import { TILE_ROW_BYTES } from './tiles';

const PIECE_WORDS = TILE_ROW_BYTES / 4;
/** The width of the swizzled pattern as a power of two, by the top two bits of a descriptor. 16 bytes is no swizzling. */
const SWIZZLE_SHIFTS = [4, 7, 6, 5];

/** A matrix in shared memory, in one of the PTX ISA's canonical layouts, which its descriptor names. */
export class DescribedMatrix {
  private readonly bits: number;
  private readonly unpack: Unpacker;
  /** For each piece of 16 bytes: its line, and its byte along that line. */
  private readonly lines: Int32Array;
  private readonly bytes: Int32Array;
  /** For each word of each piece: its index in memory, and the position of its first element. */
  private readonly sources: Int32Array;
  private readonly positions: Int32Array;

  /** The lines of a transposed matrix run along M or N, and those of any other along K. */
  constructor(
    private readonly descriptor: [low: Port, high: Port],
    type: string,
    rows: number,
    private readonly k: number,
    private readonly isTransposed: boolean,
  ) {
    const bits = (this.bits = bitsOf(type));
    const perLine = ((isTransposed ? rows : k) * bits) / (8 * TILE_ROW_BYTES);
    const length = perLine * (isTransposed ? k : rows);
    this.unpack = unpackerOf(type);
    this.lines = Int32Array.from({ length }, (_, piece) => piece / perLine);
    this.bytes = Int32Array.from({ length }, (_, piece) => (piece % perLine) * TILE_ROW_BYTES);
    this.sources = new Int32Array(PIECE_WORDS * length);
    this.positions = this.sources.map((_, word) => {
      const line = this.lines[Math.floor(word / PIECE_WORDS)];
      const along = ((word % (perLine * PIECE_WORDS)) * 32) / bits;
      return isTransposed ? along * k + line : line * k + along;
    });
  }

  read(warp: Warp, into: Float64Array, firstRow: number): void {
    const { lines, bytes, sources, isTransposed } = this;
    const low = readWord(warp, this.descriptor[0], 0);
    const high = readWord(warp, this.descriptor[1], 0);
    const field = (word: number): number => (word & 0x3fff) << 4;
    const widthShift = SWIZZLE_SHIFTS[high >>> 30];
    const width = 1 << widthShift;
    const phase = (high >> 17) & 7;
    // The distances from one group of 8 lines to the next, and from one pattern's width to the next along a line.
    const isSwapped = isTransposed && width === TILE_ROW_BYTES;
    const groupBytes = field(isSwapped ? low >> 16 : high);
    const spanBytes = field(isSwapped ? high : low >> 16);
    const firstLine = isTransposed ? 0 : firstRow;
    const firstByte = isTransposed ? (firstRow * this.bits) >> 3 : 0;
    const { sharedStart, sharedEnd } = warp.block;
    for (let piece = 0; piece < lines.length; piece++) {
      const line = firstLine + lines[piece];
      const byte = firstByte + bytes[piece];
      const group = field(low) + (line >> 3) * groupBytes + (byte >> widthShift) * spanBytes;
      const plain = group + ((line & 7) << widthShift) + (byte & (width - 1));
      const address = plain ^ ((((plain >> 7) - phase) << 4) & (width - TILE_ROW_BYTES));
      if (address < SHARED_START || address + TILE_ROW_BYTES > sharedEnd)
        throw new KernelFault('out-of-bounds', warp, 0, 'has a matrix descriptor that leads outside shared memory');
      for (let word = 0; word < PIECE_WORDS; word++)
        sources[PIECE_WORDS * piece + word] = ((sharedStart + address) >> 2) + word;
    }
    this.unpack(warp.memory.views.s32, sources, into, this.positions, isTransposed ? this.k : 1);
  }
}
