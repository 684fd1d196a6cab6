/**
 * A matrix that is spread over the registers of a warp.
 *
 * Every shape is made of tiles of 8 rows. Four lanes hold a row of a tile, each a run of neighbouring elements: one
 * register's worth for A and B, and two elements for an accumulator. B is held transposed, as N rows of K.
 */
import { LANES } from '../../machine/lanes';
import type { Port } from '../../machine/ports';
import type { Warp } from '../../machine/warp';
import type { Site } from '../../program/site';
import { itemsOf, type Operand } from '../../syntax/tree';
import { bitsOf } from '../../syntax/types';
import { packHalves, type Unpacker, unpackerOf, wordsOfLanes } from './packing';

export type Role = 'a' | 'b' | 'accumulator';

export interface Shape {
  m: number;
  n: number;
  k: number;
}

export const TILE_ROWS = 8;

export function shapeOf(site: Site): Shape {
  const name = site.instruction.modifiers.find((modifier) => /^m\d{1,2}n\d{1,3}k\d{1,3}$/.test(modifier));
  if (!name || !site.has(name)) return site.fail('it has no shape');
  const [m, n, k] = name.split(/\D/).slice(1).map(Number);
  return m * n * k > 0 && m % TILE_ROWS === 0 && n % TILE_ROWS === 0
    ? { m, n, k }
    : site.fail('its shape is not known');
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
  /** For each register and lane, its word of the register file. */
  private readonly sources: Int32Array;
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
    this.sources = wordsOfLanes(this.ports);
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

  read({ registers }: Warp, into: Float64Array): void {
    const { positions, sources, unpack, type } = this;
    const { s32, f32, f64 } = registers;
    if (type === 'f32') for (let at = 0; at < sources.length; at++) into[positions[at]] = f32[sources[at]];
    else if (type === 'f64') for (let at = 0; at < sources.length; at++) into[positions[at]] = f64[sources[at] >> 1];
    else unpack(s32, sources, into, positions, 1);
  }

  /** For accumulators, which are f16, f32, f64 or s32. */
  write({ registers }: Warp, from: Float64Array): void {
    const { positions, sources, type } = this;
    const { s32, f32, f64 } = registers;
    if (type === 'f32') for (let at = 0; at < sources.length; at++) f32[sources[at]] = from[positions[at]];
    else if (type === 'f64') for (let at = 0; at < sources.length; at++) f64[sources[at] >> 1] = from[positions[at]];
    else if (type === 's32') for (let at = 0; at < sources.length; at++) s32[sources[at]] = from[positions[at]];
    else sources.forEach((word, at) => (s32[word] = packHalves(from[positions[at]], from[positions[at] + 1])));
  }
}
