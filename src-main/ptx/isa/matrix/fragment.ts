/**
 * A matrix that is spread over the registers of a warp.
 *
 * Every shape is made of tiles of 8 rows. Four lanes hold a row of a tile, each a run of neighbouring elements: one
 * register's worth for A and B, and two elements for an accumulator. B is held transposed, as N rows of K.
 */
import { LANES } from '../../machine/lanes';
import type { Port } from '../../machine/ports';
import type { Warp } from '../../machine/warp';
import { formatOf, FORMATS } from '../../numeric/formats';
import type { Site } from '../../program/site';
import { itemsOf, type Operand } from '../../syntax/tree';
import { bitsOf, isSigned } from '../../syntax/types';

export type Role = 'a' | 'b' | 'accumulator';

export interface Shape {
  m: number;
  n: number;
  k: number;
}

export const TILE_ROWS = 8;
/** The tensor cores ignore the low bits of a tf32 operand. */
const TF32_BITS = ~0x1fff;

export function shapeOf(site: Site): Shape {
  const name = site.instruction.modifiers.find((modifier) => /^m\d{1,2}n\d{1,3}k\d{1,3}$/.test(modifier));
  if (!name || !site.has(name)) return site.fail('it has no shape');
  const [m, n, k] = name.split(/\D/).slice(1).map(Number);
  return m * n * k > 0 && m % TILE_ROWS === 0 && n % TILE_ROWS === 0
    ? { m, n, k }
    : site.fail('its shape is not known');
}

const WORD = new Int32Array(1);
const SINGLE = new Float32Array(WORD.buffer);

/** Writes the elements that a word holds into `into`, from `at` on and `step` apart. */
export type Unpacker = (word: number, into: Float64Array, at: number, step: number) => void;

export function unpackerOf(type: string): Unpacker {
  const bits = bitsOf(type);
  if (type === 'f32' || type === 'tf32') {
    const kept = type === 'tf32' ? TF32_BITS : -1;
    return (word, into, at) => {
      WORD[0] = word & kept;
      into[at] = SINGLE[0];
    };
  }
  const values = formatOf(type)?.values;
  if (values && bits === 16) {
    return (word, into, at, step) => {
      into[at] = values[word & 0xffff];
      into[at + step] = values[word >>> 16];
    };
  }
  const signed = isSigned(type);
  return (word, into, at, step) => {
    for (let left = 32 - bits, place = at; left >= 0; left -= bits, place += step) {
      const field = signed ? (word << left) >> (32 - bits) : (word << left) >>> (32 - bits);
      into[place] = values ? values[field] : field;
    }
  };
}

export class Fragment {
  readonly rows: number;
  readonly columns: number;
  readonly elementsPerRegister: number;
  /** The neighbouring elements that a lane holds of a tile's row. */
  readonly run: number;
  readonly ports: Port[];
  /** For each register and lane, the row-major position of the register's first element. */
  readonly positions: Int32Array;
  /** Registers past those that the shape needs. An f16 `wmma` fragment repeats itself in them. */
  readonly spare: Port[];
  private readonly unpack: Unpacker;

  constructor(
    site: Site,
    operand: Operand,
    use: 'source' | 'target',
    role: Role,
    { m, n, k }: Shape,
    readonly type: string,
  ) {
    this.rows = role === 'b' ? n : m;
    this.columns = role === 'accumulator' ? n : k;
    this.elementsPerRegister = Math.max(32 / bitsOf(type), 1);
    this.run = role === 'accumulator' ? 2 : this.elementsPerRegister;
    const count = (this.rows * this.columns) / (LANES * this.elementsPerRegister);
    const items = itemsOf(operand);
    if (!Number.isInteger(count) || items.length < count) site.fail('a fragment does not fit its shape and type');
    const portOf = (item: Operand): Port => site[use](item, type === 'f64' ? type : 'b32');
    this.ports = items.slice(0, count).map(portOf);
    this.spare = use === 'target' ? items.slice(count).map(portOf) : [];
    this.unpack = unpackerOf(type);
    const [tilesDown, tilesAcross] = [this.rows / TILE_ROWS, this.columns / (4 * this.run)];
    this.positions = Int32Array.from({ length: count * LANES }, (_, at) => {
      const [element, lane] = [Math.floor(at / LANES) * this.elementsPerRegister, at % LANES];
      const tile = Math.floor(element / this.run);
      const down = role === 'b' ? Math.floor(tile / tilesAcross) : tile % tilesDown;
      const across = role === 'b' ? tile % tilesAcross : Math.floor(tile / tilesDown);
      return (
        (down * TILE_ROWS + (lane >> 2)) * this.columns + (4 * across + (lane & 3)) * this.run + (element % this.run)
      );
    });
  }

  read({ registers: { s32, f64, f32 } }: Warp, into: Float64Array): void {
    const { ports, positions, unpack, type } = this;
    for (let register = 0; register < ports.length; register++) {
      const [word, step, at] = [ports[register].offset >> 2, ports[register].stride >> 2, register * LANES];
      if (type === 'f32') for (let lane = 0; lane < LANES; lane++) into[positions[at + lane]] = f32[word + lane * step];
      else if (type === 'f64')
        for (let lane = 0; lane < LANES; lane++) into[positions[at + lane]] = f64[(word + lane * step) >> 1];
      else for (let lane = 0; lane < LANES; lane++) unpack(s32[word + lane * step], into, positions[at + lane], 1);
    }
  }

  /** For accumulators, which are f16, f32, f64 or s32. */
  write({ registers: { s32, f64, f32 } }: Warp, from: Float64Array): void {
    const { ports, positions, type } = this;
    for (let register = 0; register < ports.length; register++) {
      const [first, step] = [ports[register].offset >> 2, ports[register].stride >> 2];
      for (let lane = 0, word = first; lane < LANES; lane++, word += step) {
        const at = positions[register * LANES + lane];
        if (type === 'f32') f32[word] = from[at];
        else if (type === 'f64') f64[word >> 1] = from[at];
        else
          s32[word] =
            type === 's32' ? from[at] : FORMATS.f16.encode(from[at]) | (FORMATS.f16.encode(from[at + 1]) << 16);
      }
    }
  }
}
