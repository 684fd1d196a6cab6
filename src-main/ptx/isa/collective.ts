/** Instructions in which the lanes of a warp take part together. */
import { LANES, lanesOf, lowestLane } from '../machine/lanes';
import { type Port, readPredicate, readWord, type Run, writePredicate, writeWord } from '../machine/ports';
import type { Warp } from '../machine/warp';
import type { Site } from '../program/site';
import { itemsOf } from '../syntax/tree';
import { bytesOf } from '../syntax/types';
import { piecesOf } from './move';
import { type InstructionTable, NOTHING, type Semantics } from './table';

/**
 * Makes the instruction wait for the lanes that its last operand names, and publish `words` for them all to read.
 * Returns the lanes that take part with a given lane. Before `.sync`, they were those that happened to be there.
 */
function joinLanes(site: Site, words: Port[] = []): (warp: Warp, lane: number) => number {
  const isSynchronised = site.has('sync');
  const members = isSynchronised ? site.source(site.operand(-1), 'b32') : site.constant(0, 'b32');
  const publish: Run = (warp, mask) =>
    words.forEach((port, word) => {
      const votes = port.type === 'pred' ? readPredicate(warp, port) : 0;
      for (let rest = mask; rest !== 0; rest &= rest - 1) {
        const lane = lowestLane(rest);
        warp.exchange[word * LANES + lane] = port.type === 'pred' ? (votes >>> lane) & 1 : readWord(warp, port, lane);
      }
    });
  site.gate = { kind: 'collective', members, publish };
  return (warp, lane) => (isSynchronised ? readWord(warp, members, lane) : -1) & warp.participants;
}

/** The result `d` and the predicate of `d|p`, either of which may be left out. */
function resultPair(site: Site): [Port, Port] {
  const [value, flag] = itemsOf(site.operand(0));
  return [site.target(value, 'b32'), site.target(flag, 'pred')];
}

/** From a lane, its operand and its segment's mask to the lane that it reads. */
const SHUFFLES: Record<string, (lane: number, b: number, segment: number) => number> = {
  up: (lane, b) => lane - b,
  down: (lane, b) => lane + b,
  bfly: (lane, b) => lane ^ b,
  idx: (lane, b, segment) => (lane & segment) | (b & ~segment),
};

const shuffle: Semantics = (site) => {
  const sourceOf = site.choose(SHUFFLES);
  const direction = site.has('up') ? -1 : 1;
  const [a, b, c] = [1, 2, 3].map((position) => site.source(site.operand(position), 'b32'));
  joinLanes(site, [a]);
  const [result, flag] = resultPair(site);
  return (warp, mask) => {
    let inRange = 0;
    for (let rest = mask; rest !== 0; rest &= rest - 1) {
      const lane = lowestLane(rest);
      const control = readWord(warp, c, lane);
      const segment = (control >> 8) & 31;
      const limit = (lane & segment) | (control & 31 & ~segment);
      let source = sourceOf(lane, readWord(warp, b, lane) & 31, segment);
      if ((limit - source) * direction >= 0) inRange |= 1 << lane;
      else source = lane;
      // What a lane that takes no part gives is undefined. Kernels that read one mostly sum, so it gives 0.
      writeWord(warp, result, lane, (warp.participants >>> source) & 1 ? warp.exchange[source] : 0);
    }
    writePredicate(warp, flag, mask, inRange);
  };
};

/** The lanes of `members` that have published the same as `lane` has. */
function matching({ exchange }: Warp, members: number, lane: number, wordCount: number): number {
  let equal = 0;
  for (let other = 0; other < LANES; other++) {
    const isSame = exchange[other] === exchange[lane];
    if (isSame && (wordCount === 1 || exchange[LANES + other] === exchange[LANES + lane])) equal |= 1 << other;
  }
  return equal & members;
}

const VOTES: Record<string, (ayes: number, members: number) => number> = {
  ballot: (ayes) => ayes,
  any: (ayes) => Number(ayes !== 0),
  all: (ayes, members) => Number(ayes === members),
  uni: (ayes, members) => Number(ayes === members || ayes === 0),
};

const vote: Semantics = (site) => {
  const decide = site.choose(VOTES);
  const membersOf = joinLanes(site, [site.source(site.operand(1), 'pred')]);
  const result = site.target(site.operand(0), site.type);
  return (warp, mask) => {
    let ayes = 0;
    for (let lane = 0; lane < LANES; lane++) ayes |= (warp.exchange[lane] & 1) << lane;
    for (let rest = mask; rest !== 0; rest &= rest - 1) {
      const lane = lowestLane(rest);
      const members = membersOf(warp, lane);
      const outcome = decide(ayes & members, members);
      if (result.type === 'pred') writePredicate(warp, result, 1 << lane, -outcome);
      else writeWord(warp, result, lane, outcome);
    }
  };
};

const match: Semantics = (site) => {
  const needsAll = site.choose({ all: true, any: false });
  const words = piecesOf(site.source(site.operand(1), site.type), bytesOf(site.type));
  const membersOf = joinLanes(site, words);
  const [result, flag] = resultPair(site);
  return (warp, mask) => {
    for (const lane of lanesOf(mask)) {
      const members = membersOf(warp, lane);
      const equal = matching(warp, members, lane, words.length);
      writeWord(warp, result, lane, needsAll && equal !== members ? 0 : equal);
      writePredicate(warp, flag, 1 << lane, equal === members ? -1 : 0);
    }
  };
};

const REDUCTIONS: Record<string, (a: number, b: number) => number> = {
  add: (a, b) => a + b,
  min: (a, b) => Math.min(a, b),
  max: (a, b) => Math.max(a, b),
  and: (a, b) => a & b,
  or: (a, b) => a | b,
  xor: (a, b) => a ^ b,
};

const reduce: Semantics = (site) => {
  const combine = site.choose(REDUCTIONS);
  const membersOf = joinLanes(site, [site.source(site.operand(1), 'b32')]);
  const result = site.target(site.operand(0), 'b32');
  const read = site.type === 'u32' ? (word: number) => word >>> 0 : Number;
  return (warp, mask) => {
    let [group, total] = [0, 0];
    for (const lane of lanesOf(mask)) {
      const members = membersOf(warp, lane) | (1 << lane);
      if (members !== group)
        total = lanesOf(members)
          .map((member) => read(warp.exchange[member]))
          .reduce(combine);
      group = members;
      writeWord(warp, result, lane, total);
    }
  };
};

const elect: Semantics = (site) => {
  const membersOf = joinLanes(site);
  const [result, flag] = resultPair(site);
  return (warp, mask) => {
    for (const lane of lanesOf(mask)) {
      const leader = lowestLane(membersOf(warp, lane));
      writeWord(warp, result, lane, leader);
      writePredicate(warp, flag, 1 << lane, 1 << leader);
    }
  };
};

export const COLLECTIVE: InstructionTable = {
  'shfl.*.b32': shuffle,
  'vote.*': vote,
  'match.*.b{32,64}': match,
  'redux.*.{b,s,u}32': reduce,
  'elect.sync': elect,
  'bar.warp.sync': (site) => {
    joinLanes(site);
    return NOTHING;
  },
  'activemask.b32': (site) => {
    const result = site.target(site.operand(0), 'b32');
    return (warp, mask) => lanesOf(mask).forEach((lane) => writeWord(warp, result, lane, mask));
  },
};
