/** Copies and reductions between a box of a tensor and shared memory. */
import { MAX_BULK_ADDRESSES } from '../../../trace/layout';
import { type Cell, cellAt } from '../../machine/access';
import { ADDRESS_BASE, genericAddress } from '../../machine/addresses';
import { KernelFault } from '../../machine/fault';

import type { Locator } from '../../machine/locator';
import { readWord } from '../../machine/ports';
import type { Views } from '../../machine/views';
import type { Warp } from '../../machine/warp';
import { itemsOf } from '../../syntax/tree';
import { decodeTensorMap, TENSOR_MAP_BYTES, type TensorMap, tensorMapProblem } from '../../tensor-map';

import type { InstructionTable, Semantics } from '../table';
import { Box } from './box';
import { BULK_ALIGNMENT, copy, type Mover, Transfer } from './transfer';

const MAP_ALIGNMENT = 64;
const TILE_ALIGNMENT = 128;
/** A NaN of every floating-point type, in each half of each word. */
const NAN_FILL = 0x7ff77ff7;

/** Gives the reader of a copy's map. It is nearly always the one before, which need not be decoded again. */
function mapReader(locator: Locator, rank: number): (warp: Warp, lane: number) => TensorMap {
  const words = new Uint32Array(TENSOR_MAP_BYTES / 4);
  let last: TensorMap | undefined;
  return (warp, lane) => {
    const { views, index } = locator.cell(warp, lane, TENSOR_MAP_BYTES);
    for (let at = 0; at < words.length; at++) {
      if (words[at] !== views.u32[index / 4 + at]) last = undefined;
      words[at] = views.u32[index / 4 + at];
    }
    if (last) return last;
    const map = decodeTensorMap(words);
    const problem =
      tensorMapProblem(map) ?? (map.dims.length !== rank && `it has ${map.dims.length} dimensions, not ${rank}`);
    if (problem)
      throw new KernelFault('invalid-tensor-map', warp, lane, `uses a tensor map that is not valid: ${problem}`);
    return (last = map);
  };
}

/** A tile in shared memory. */
interface Tile extends Cell {
  address: number;
}

/** Swizzling permutes the 16-byte pieces of each 128 bytes, by bits of their shared address. */
function pieceIndex(tile: Tile, plain: number, swizzled: number): number {
  return tile.index + (plain ^ ((plain >> 3) & swizzled)) - tile.address;
}

/** The usual row, which lies within the tensor and is only copied. */
function copyRow(
  tile: Tile,
  plain: number,
  swizzled: number,
  tensor: Int32Array,
  firstWord: number,
  bytes: number,
  loads: boolean,
): void {
  const [from, to] = loads ? [tensor, tile.views.s32] : [tile.views.s32, tensor];
  for (let byte = 0; byte < bytes; byte += BULK_ALIGNMENT) {
    const piece = pieceIndex(tile, plain + byte, swizzled) >> 2;
    const word = firstWord + (byte >> 2);
    const source = loads ? word : piece;
    const target = loads ? piece : word;
    to[target] = from[source];
    to[target + 1] = from[source + 1];
    to[target + 2] = from[source + 2];
    to[target + 3] = from[source + 3];
  }
}

function moveBox(box: Box, map: TensorMap, tile: Tile, tensor: Views, loads: boolean, move: Mover): void {
  const { rowBytes, leadBytes, innerBytes } = box;
  const rows = box.rows();
  const swizzled = Math.max(map.swizzleBytes - BULK_ALIGNMENT, 0);
  const fill = map.fillsWithNaN ? NAN_FILL : 0;
  for (let row = 0; row < rows.length; row++) {
    const rowIndex = rows[row] - ADDRESS_BASE - leadBytes;
    if (move === copy && rows[row] >= 0 && innerBytes === rowBytes && rowIndex % 4 === 0) {
      copyRow(tile, tile.address + row * rowBytes, swizzled, tensor.s32, rowIndex / 4, rowBytes, loads);
      continue;
    }
    for (let byte = 0; byte < rowBytes; byte += BULK_ALIGNMENT) {
      const piece = pieceIndex(tile, tile.address + row * rowBytes + byte, swizzled);
      const start = Math.max(byte, leadBytes);
      const bytes = rows[row] < 0 ? 0 : Math.min(byte + BULK_ALIGNMENT, leadBytes + innerBytes) - start;
      if (loads && bytes < BULK_ALIGNMENT) tile.views.s32.fill(fill, piece / 4, (piece + BULK_ALIGNMENT) / 4);
      if (bytes <= 0) continue;
      if (loads) move(tile.views, piece + start - byte, tensor, rowIndex + start, bytes);
      else move(tensor, rowIndex + start, tile.views, piece + start - byte, bytes);
    }
  }
}

/** Looks at each row only where the box does not lie in one allocation. */
function checkTensor(box: Box, warp: Warp, lane: number, verb: string): void {
  const { start = Infinity, end = 0 } = warp.memory.nearest(box.start - ADDRESS_BASE) ?? {};
  if (box.start === box.end || (box.start >= genericAddress(start) && box.end <= genericAddress(end))) return;
  for (const row of box.rows()) if (row >= 0) cellAt(warp, lane, 'global', verb, row, box.innerBytes, 1);
}

const tensorCopy: Semantics = (site) => {
  const transfer = new Transfer(site);
  const loads = transfer.from === 'global';
  const rank = site.choose({ '1d': 1, '2d': 2, '3d': 3, '4d': 4, '5d': 5 });
  const described = site.operand(loads ? 1 : 0);
  const coordinates = described.kind === 'address' ? (described.rest ?? []).flatMap(itemsOf) : [];
  const mapLocator = site.locator(described, 'global', 'reads a tensor map of', MAP_ALIGNMENT);
  const tileLocator = site.locator(site.operand(loads ? 0 : 1), 'shared', loads ? 'writes' : 'reads', TILE_ALIGNMENT);
  const [ofMap] = site.touches;
  ofMap.steers = true;
  site.touches.push({
    space: 'global',
    reads: loads || transfer.reduces,
    writes: !loads,
    address: ofMap.address,
    isMapped: true,
  });
  const corner = coordinates.map((coordinate) => site.source(coordinate, 's32'));
  if (corner.length !== rank) site.fail(`it takes ${rank} coordinates`);
  transfer.readCompletion(2);
  site.has('tensor');
  site.has('tile');
  site.usage.opcodes = [`${loads ? 'UTMALDG' : transfer.reduces ? 'UTMAREDG' : 'UTMASTG'}.${rank}D`];
  const mapOf = mapReader(mapLocator, rank);
  return (warp, mask) => {
    const cornerOf = (lane: number): number[] => corner.map((port) => readWord(warp, port, lane));
    const operandsOf = (lane: number): number[] => [
      mapLocator.address(warp, lane),
      tileLocator.address(warp, lane),
      ...cornerOf(lane),
    ];
    for (const lane of transfer.copyingLanes(mask, operandsOf)) {
      const map = mapOf(warp, lane);
      const box = new Box(map, cornerOf(lane));
      const receivers = transfer.receivers(warp, lane);
      const { offset: address } = tileLocator.sharedPlace(warp, lane, box.sizeBytes);
      checkTensor(box, warp, lane, loads ? 'reads' : 'writes');
      for (const receiver of warp.isWanted ? receivers : []) {
        const tile = { ...tileLocator.cell(warp, lane, box.sizeBytes, receiver), address };
        moveBox(box, map, tile, warp.memory.global, loads, transfer.moverOf(map.type.replace('.ftz', '')));
      }
      const mbarrier = transfer.complete(warp, lane, receivers, box.sizeBytes);
      if (!warp.recorder.isRecording) continue;
      const all = box.rows();
      const rows = all.includes(-1) ? all.filter((row) => row >= 0) : all;
      const addresses = rows.length > MAX_BULK_ADDRESSES ? rows.slice(0, MAX_BULK_ADDRESSES) : rows;
      warp.recorder.noteBulkCopy(mapLocator.slot, { mbarrier, bytes: rows.length * box.innerBytes, addresses });
    }
  };
};

export const TENSOR_COPY: InstructionTable = { 'cp.{async,reduce.async}.bulk.tensor.*': tensorCopy };
