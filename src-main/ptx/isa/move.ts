/** Moves between registers, and between address spaces. */
import { copyLoop } from '../machine/lane-loop';
import {
  ADDRESS_HIGH,
  CLUSTER_RANK_SHIFT,
  GLOBAL_START,
  LOCAL_WINDOW,
  SHARED_WINDOW,
  WINDOW_BYTES,
} from '../machine/memory';
import { partOf, type Port, readWord, type Run, wordsOf, writeWord } from '../machine/ports';
import { lanesOf, lowestLane } from '../machine/lanes';
import { isClock, loadSpecialRegister } from '../machine/special-registers';
import type { Site } from '../program/site';
import { itemsOf, type Operand } from '../syntax/tree';
import { bytesOf } from '../syntax/types';
import { type InstructionTable, type NumberFunction, type Semantics, words } from './table';

export function registerBytes(operand: Operand): number {
  return operand.kind === 'register' ? bytesOf(operand.register.type) : 0;
}

/** A value's bits as words, or as one smaller piece. */
export function piecesOf(port: Port, bytes: number): Port[] {
  if (bytes < 4) return [partOf(port, bytes === 1 ? 'u8' : 'u16', 0)];
  return Array.from({ length: bytes / 4 }, (_, word) => partOf(port, 's32', 4 * word));
}

/** The length that `.v2`, `.v4` or `.v8` gives, or 1. */
export function vectorLengthOf(site: Site): number {
  return Number(site.pick(['v2', 'v4', 'v8'])?.[1] ?? 1);
}

/** Also packs and unpacks: `mov.b64 {low, high}, pair`. */
function copy(site: Site): Run {
  const totalBytes = bytesOf(site.type) * vectorLengthOf(site);
  const sides = [itemsOf(site.operand(0)), itemsOf(site.operand(1))];
  const pieceBytes = Math.min(4, ...sides.map((items) => totalBytes / items.length));
  if (![1, 2, 4].includes(pieceBytes)) site.fail('its operands do not match its type');
  const [targets, sources] = sides.map((items, side) => {
    const bytes = totalBytes / items.length;
    const type = bytes === bytesOf(site.type) ? site.type : `b${8 * bytes}`;
    return items.flatMap((item) => {
      const port = side === 0 ? site.target(item, type) : site.source(item, type);
      const [{ type: pieceType }] = piecesOf(port, pieceBytes);
      return Array.from({ length: bytes / pieceBytes }, (_, at) => partOf(port, pieceType, at * pieceBytes));
    });
  });
  return copyLoop(sources, targets);
}

/** The result is the low word of the source plus `shift`, under a high word that is `high` or else the source's. */
function shifted(site: Site, shift: number, high?: number): Run {
  const { base, offset } = site.based(site.operand(1), site.type);
  const [source, result] = [wordsOf(base), wordsOf(site.target(site.operand(0), site.type))];
  const low = { port: result[0], compute: (a: number, b: number) => a + b, from: [0, 1] };
  const inputs = [source[0], site.constant(shift + offset, 's32')];
  if (bytesOf(site.type) < 8) return site.loop(inputs, [low]);
  return site.loop(
    [...inputs, high === undefined ? source[1] : site.constant(high, 's32')],
    [low, { port: result[1], from: [2] }],
  );
}

const move: Semantics = (site) => {
  const source = site.operand(1);
  if (source.kind === 'variable') return shifted(site, 0);
  const run = copy(site);
  if (source.kind !== 'name' || !isClock(source.name)) return run;
  const { offset } = site.source(source, site.type);
  return (warp, mask) => {
    loadSpecialRegister(warp, source.name, offset);
    run(warp, mask);
  };
};

/** Where each space starts in the low word of a generic address. Addresses of the others are generic already. */
const WINDOWS = {
  shared: SHARED_WINDOW,
  'shared::cta': SHARED_WINDOW,
  'shared::cluster': SHARED_WINDOW,
  local: LOCAL_WINDOW,
  global: 0,
  const: 0,
  param: 0,
  'param::entry': 0,
};

const convertAddress: Semantics = (site) => {
  const window = site.choose(WINDOWS);
  const isFromGeneric = site.has('to');
  if (window === 0) return shifted(site, 0);
  return isFromGeneric ? shifted(site, -window, 0) : shifted(site, window, ADDRESS_HIGH);
};

const isInSpace: Semantics = (site) => {
  const window = site.choose(WINDOWS);
  const test: NumberFunction = window ? (low) => (low & -WINDOW_BYTES) === window : (low) => low >= GLOBAL_START;
  return site.loop(
    [site.source(site.operand(1), 'b32')],
    [{ port: site.target(site.operand(0), 'pred'), compute: test }],
  );
};

const RANK_BITS = WINDOW_BYTES - (1 << CLUSTER_RANK_SHIFT);

/** The same place in the shared memory of another block of the cluster. */
const mapAddress: Semantics = (site) => {
  const inBlock = (address: number, rank: number): number =>
    (address & ~RANK_BITS) | ((rank + 1) << CLUSTER_RANK_SHIFT);
  site.has('shared::cluster');
  if (bytesOf(site.type) === 4) return words('b32 b32 b32', inBlock)(site);
  return words(
    'T T b32',
    (low, _, rank) => inBlock(low, rank),
    (_, high) => high,
  )(site);
};

const rankOfAddress: Semantics = (site) => {
  const [address, result] = [site.source(site.operand(1), 'b32'), site.target(site.operand(0), 'b32')];
  site.has('shared::cluster');
  return (warp, mask) => {
    for (const lane of lanesOf(mask)) {
      const field = (readWord(warp, address, lane) & RANK_BITS) >> CLUSTER_RANK_SHIFT;
      writeWord(warp, result, lane, field === 0 ? warp.block.rank : field - 1);
    }
  };
};

/** Lanes share a frame, so all take as much as the one that asks for most. */
const allocateOnStack: Semantics = (site) => {
  const [size, result] = [site.source(site.operand(1), 'b32'), site.target(site.operand(0), site.type)];
  site.symbols.growsFrame = true;
  return (warp, mask) => {
    const { frame } = warp.pathOf(lowestLane(mask));
    const lanes = lanesOf(mask);
    for (const lane of lanes)
      piecesOf(result, bytesOf(site.type)).forEach((word, at) => writeWord(warp, word, lane, at ? 0 : frame.end));
    frame.end += (Math.max(...lanes.map((lane) => readWord(warp, size, lane))) + 15) & -16;
  };
};

export const MOVE: InstructionTable = {
  'mov.*': move,
  'cvta.*': convertAddress,
  'isspacep.*': isInSpace,
  'mapa.*': mapAddress,
  'getctarank.*': rankOfAddress,
  'alloca.{u32,u64}': allocateOnStack,
};
