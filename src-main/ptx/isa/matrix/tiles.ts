/** `ldmatrix`, `stmatrix` and `movmatrix`, which move 8 by 8 tiles of 16-bit elements. A register holds one tile. */
import type { Locator } from '../../machine/locator';
import { LANES } from '../../machine/lanes';
import type { Port, Run } from '../../machine/ports';
import type { Warp } from '../../machine/warp';
import type { Site } from '../../program/site';
import { itemsOf } from '../../syntax/tree';
import { spaceOf } from '../memory-modifiers';
import type { InstructionTable, Semantics } from '../table';
import { TILE_ROWS } from './fragment';

export const TILE_ROW_BYTES = 16;

/** For `.aligned` instructions, which a whole warp runs together. */
export function joinWarp(site: Site): void {
  site.has('sync');
  site.has('aligned');
  site.gate = { kind: 'collective', members: site.constant(-1, 'b32') };
}

export function tileOpcode(mnemonic: string, count: number, transposes: boolean): string {
  return `${mnemonic}.16.M${transposes ? 'T' : ''}88${count > 1 ? `.${count}` : ''}`;
}

function moveTile({ located, memory, registers }: Warp, tile: number, { offset, stride }: Port, stores: boolean): void {
  const cells = memory.views.s32;
  const words = registers.s32;
  for (let lane = 0, word = offset >> 2; lane < LANES; lane++, word += stride >> 2) {
    const cell = (located[TILE_ROWS * tile + (lane >> 2)] >> 2) + (lane & 3);
    if (stores) cells[cell] = words[word];
    else words[word] = cells[cell];
  }
}

/** A lane's word holds one column of two neighbouring rows. */
function moveTransposed({ located, memory, registers }: Warp, tile: number, port: Port, stores: boolean): void {
  const cells = memory.views.u16;
  const words = registers.s32;
  for (let lane = 0, word = port.offset >> 2; lane < LANES; lane++, word += port.stride >> 2) {
    const row = TILE_ROWS * tile + 2 * (lane & 3);
    const low = (located[row] >> 1) + (lane >> 2);
    const high = (located[row + 1] >> 1) + (lane >> 2);
    if (stores) {
      cells[low] = words[word];
      cells[high] = words[word] >> 16;
    } else words[word] = cells[low] | (cells[high] << 16);
  }
}

/** Lanes 8t to 8t + 7 give the addresses of the rows of tile t. */
export function moveTiles(locator: Locator, tiles: Port[], transposes: boolean, stores: boolean): Run {
  const addressing = -1 >>> (LANES - TILE_ROWS * tiles.length);
  return (warp, mask) => {
    locator.locate(warp, mask, mask & addressing);
    for (let tile = 0; tile < tiles.length; tile++)
      (transposes ? moveTransposed : moveTile)(warp, tile, tiles[tile], stores);
  };
}

function transfer(stores: boolean): Semantics {
  return (site) => {
    const count = site.choose({ x1: 1, x2: 2, x4: 4 });
    const transposes = site.has('trans');
    const items = itemsOf(site.operand(stores ? 1 : 0));
    if (!site.has('m8n8') || items.length !== count) site.fail(`it moves ${count} tiles of the shape .m8n8`);
    joinWarp(site);
    const locator = site.locator(
      site.operand(stores ? 0 : 1),
      spaceOf(site),
      stores ? 'writes' : 'reads',
      TILE_ROW_BYTES,
    );
    const tiles = items.map((item) => (stores ? site.source(item, 'b32') : site.target(item, 'b32')));
    site.usage.opcodes = [tileOpcode(stores ? 'STSM' : 'LDSM', count, transposes)];
    return moveTiles(locator, tiles, transposes, stores);
  };
}

const transpose: Semantics = (site) => {
  const [source] = site.sources(['b32']);
  const result = site.target(site.operand(0), 'b32');
  const halfOf = ({ offset, stride }: Port, at: number): number => ((offset + (at >> 1) * stride) >> 1) + (at & 1);
  joinWarp(site);
  return ({ registers: { u16 } }) => {
    const tile = Array.from({ length: 2 * LANES }, (_, at) => u16[halfOf(source, at)]);
    tile.forEach((element, at) => (u16[halfOf(result, TILE_ROWS * (at & 7) + (at >> 3))] = element));
  };
};

export const TILES: InstructionTable = {
  'ldmatrix.*.b16': transfer(false),
  'stmatrix.*.b16': transfer(true),
  'movmatrix.sync.aligned.m8n8.trans.b16': transpose,
};
