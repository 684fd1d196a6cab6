/** Asynchronous copies. They finish at once, which a correct kernel cannot tell; their waits matter to timing alone. */
import { lanesOf, lowestLane } from '../machine/lanes';
import { ADDRESS_HIGH } from '../machine/memory';
import { readPredicate, readWord } from '../machine/ports';
import type { Warp } from '../machine/warp';
import { MAX_BULK_ADDRESSES } from '../../trace/layout';
import { MBARRIER_BYTES, updateMbarrier } from './mbarrier';
import { skipHints } from './memory-modifiers';
import { type InstructionTable, NOTHING, type Semantics } from './table';

const BULK_ALIGNMENT = 16;
const LINE_BYTES = 128;

/** Of `bytes`, a fourth operand says how many come from the source, or that none do. The rest are zeros. */
const copy: Semantics = (site) => {
  const bytes = site.constantAt(2);
  if (![4, 8, 16].includes(bytes)) site.fail('it copies 4, 8 or 16 bytes');
  const hasLimit = site.operands.length - Number(site.has('L2::cache_hint')) > 3;
  const given = site.operand(hasLimit ? 3 : 2);
  const limit = site.source(given, given.kind === 'register' && given.register.type === 'pred' ? 'pred' : 'b32');
  const source = site.locator(site.operand(1), 'global', 'reads', bytes);
  const target = site.locator(site.operand(0), 'shared', 'writes', bytes);
  skipHints(site);
  site.pick(['shared', 'shared::cta']);
  site.has('global');
  const sizeOf = (warp: Warp, lane: number): number =>
    limit.type === 'pred' ? ((~readPredicate(warp, limit) >>> lane) & 1) * bytes : readWord(warp, limit, lane);
  return (warp, mask) => {
    let whole = 0;
    let reading = 0;
    for (let rest = mask; rest !== 0; rest &= rest - 1) {
      const size = sizeOf(warp, lowestLane(rest));
      if (size >= bytes) whole |= rest & -rest;
      if (size > 0) reading |= rest & -rest;
    }
    // Lanes that only write zeros fetch nothing.
    if (reading !== mask) warp.recorder.narrow(warp.pathOf(lowestLane(mask)).step, reading);
    source.locate(warp, mask, whole);
    const from = warp.recorder.addresses(source.slot);
    target.locate(warp, mask);
    const { s32, u8 } = warp.memory.views;
    for (let rest = mask; rest !== 0; rest &= rest - 1) {
      const lane = lowestLane(rest);
      const to = warp.located[lane];
      const isWhole = whole & rest & -rest;
      for (let word = 0; word < bytes >> 2; word++) s32[(to >> 2) + word] = isWhole ? s32[(from[lane] >> 2) + word] : 0;
      const size = isWhole ? 0 : sizeOf(warp, lane);
      if (size > 0) u8.copyWithin(to, source.locateOne(warp, lane, size), from[lane] + size);
    }
  };
};

/** The address of each line of global memory, as low and high words. */
function linesOf(start: number, bytes: number): Int32Array {
  const count = Math.min(Math.ceil(bytes / LINE_BYTES), MAX_BULK_ADDRESSES);
  return Int32Array.from({ length: 2 * count }, (_, at) => (at % 2 ? ADDRESS_HIGH : start + (at / 2) * LINE_BYTES));
}

const bulkCopy: Semantics = (site) => {
  const spaces = site.instruction.modifiers.filter((modifier) => /^(global|shared::\w+)$/.test(modifier));
  const [to, from] = spaces.map((space) => (site.has(space) && space === 'global' ? 'global' : 'shared'));
  if (spaces.length !== 2) site.fail('it needs two state spaces');
  const signals = site.choose({ 'mbarrier::complete_tx::bytes': true, bulk_group: false });
  skipHints(site);
  const source = site.locator(site.operand(1), from, 'reads', BULK_ALIGNMENT);
  const target = site.locator(site.operand(0), to, 'writes', BULK_ALIGNMENT);
  const size = site.source(site.operand(2), 'b32');
  const mbarrier = signals ? site.locator(site.operand(3), 'shared', 'uses a barrier of', MBARRIER_BYTES) : undefined;
  return (warp, mask) => {
    for (const lane of lanesOf(mask)) {
      const bytes = readWord(warp, size, lane) >>> 0;
      const [start, into] = [source.locateOne(warp, lane, bytes), target.locateOne(warp, lane, bytes)];
      const barrier = mbarrier?.locateOne(warp, lane, MBARRIER_BYTES);
      warp.memory.views.u8.copyWithin(into, start, start + bytes);
      if (barrier !== undefined) updateMbarrier(warp, barrier, 0, -bytes);
      warp.recorder.noteBulkCopy(source.slot, {
        mbarrier: barrier === undefined ? 0 : barrier - warp.block.sharedStart,
        bytes,
        lines: linesOf(from === 'global' ? start : into, from === to ? 0 : bytes),
      });
    }
  };
};

export const ASYNC_COPY: InstructionTable = {
  'cp.async.{ca,cg}.*': copy,
  'cp.async.bulk.*': bulkCopy,
  'cp.async.bulk.tensor.*': (site) => site.fail('a launch file cannot describe a tensor map'),
  'cp.async.{commit_group,wait_group,wait_all}': () => NOTHING,
  'cp.async.bulk.{commit_group,wait_group,wait_group.read}': () => NOTHING,
};
