/** A kernel's changes to a tensor map in memory. */
import { lowestLane } from '../../../trace/bits';
import { lanesOf } from '../../machine/lanes';
import { readWord, wordsOf } from '../../machine/ports';
import { MAX_RANK, TENSOR_MAP_BYTES, TENSOR_MAP_WORDS } from '../../tensor-map';
import { spaceOf } from '../memory-modifiers';
import type { InstructionTable, Semantics } from '../table';
import { BULK_ALIGNMENT } from './transfer';

/** The first word of each field, and the words of each of its values. Those with several take an ordinal. */
const FIELDS: Record<string, { word: number; words: number; count: number }> = {
  global_address: { word: TENSOR_MAP_WORDS.address, words: 2, count: 1 },
  rank: { word: TENSOR_MAP_WORDS.lastAxis, words: 1, count: 1 },
  box_dim: { word: TENSOR_MAP_WORDS.box, words: 1, count: MAX_RANK },
  global_dim: { word: TENSOR_MAP_WORDS.dims, words: 1, count: MAX_RANK },
  global_stride: { word: TENSOR_MAP_WORDS.strides, words: 2, count: MAX_RANK - 1 },
  element_stride: { word: TENSOR_MAP_WORDS.elementStrides, words: 1, count: MAX_RANK },
  elemtype: { word: TENSOR_MAP_WORDS.type, words: 1, count: 1 },
  interleave_layout: { word: TENSOR_MAP_WORDS.interleave, words: 1, count: 1 },
  swizzle_mode: { word: TENSOR_MAP_WORDS.swizzle, words: 1, count: 1 },
  fill_mode: { word: TENSOR_MAP_WORDS.fill, words: 1, count: 1 },
};

const replaceField: Semantics = (site) => {
  const { word, words, count } = site.choose(FIELDS);
  const ordinal = count > 1 ? site.constantAt(1) : 0;
  if (ordinal < 0 || ordinal >= count) site.fail(`the field has ${count} values`);
  if (word === TENSOR_MAP_WORDS.interleave && site.constantAt(1) !== 0)
    site.fail('interleaved tensors are not supported');
  const locator = site.locator(site.operand(0), spaceOf(site), 'writes', BULK_ALIGNMENT);
  const value = wordsOf(site.source(site.operand(-1), `b${32 * words}`)).slice(0, words);
  site.has('tile');
  site.has('b1024');
  return (warp, mask) => {
    locator.record(warp);
    for (const lane of lanesOf(mask)) {
      const { views, index } = locator.cell(warp, lane, TENSOR_MAP_BYTES);
      value.forEach((port, at) => (views.s32[index / 4 + word + ordinal * words + at] = readWord(warp, port, lane)));
    }
  };
};

const publishMap: Semantics = (site) => {
  const source = site.locator(site.operand(1), 'shared', 'reads', BULK_ALIGNMENT);
  const target = site.locator(site.operand(0), 'global', 'writes', BULK_ALIGNMENT);
  site.unread.clear();
  site.usage.opcodes = ['LDS.128', 'STG.E.128'];
  return (warp, mask) => {
    for (const locator of [source, target]) locator.record(warp);
    const [from, to] = [source, target].map((locator) => locator.cell(warp, lowestLane(mask), TENSOR_MAP_BYTES));
    to.views.u8.set(from.views.u8.subarray(from.index, from.index + TENSOR_MAP_BYTES), to.index);
  };
};

export const MAP_CHANGES: InstructionTable = {
  'tensormap.replace.*': replaceField,
  'tensormap.cp_fenceproxy.*': publishMap,
};
