/** `ldmatrix`, `stmatrix` and `movmatrix`, which move 8 by 8 tiles of 16-bit elements. A register holds one tile. */
import type { Locator } from '../../machine/access';
import { LANES } from '../../machine/lanes';
import type { Port, Run } from '../../machine/ports';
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

/** Lanes 8t to 8t + 7 give the addresses of the rows of tile t. */
export function moveTiles(locator: Locator, tiles: Port[], transposes: boolean, stores: boolean): Run {
  const addressing = -1 >>> (LANES - TILE_ROWS * tiles.length);
  return (warp, mask) => {
    locator.locate(warp, mask & addressing);
    const { located } = warp;
    const [memory, registers] = [warp.memory.views.u16, warp.registers.u16];
    for (let tile = 0; tile < tiles.length; tile++) {
      const { offset, stride } = tiles[tile];
      for (let at = 0; at < 2 * LANES; at++) {
        const row = transposes ? at & 7 : at >> 3;
        const column = transposes ? at >> 3 : at & 7;
        const cell = (located[TILE_ROWS * tile + row] >> 1) + column;
        const half = ((offset + (at >> 1) * stride) >> 1) + (at & 1);
        if (stores) memory[cell] = registers[half];
        else registers[half] = memory[cell];
      }
    }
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
