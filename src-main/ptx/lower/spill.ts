/** Where launch bounds allow fewer registers than the code needs, the values that are used least go to local memory. */
import { sum } from '../../../src-shared/collections';
import type { Segment, Value } from '../program/model';
import type { Node, Temporaries } from './operation';
import { type CodeBlock, type Lifetime, lifetimesOf, registersNeeded } from './registers';

/** Registers through which spilt values pass. */
const PASSING_REGISTERS = 4;
/** The card's compiler makes do with fewer registers than are counted here, by reordering and recomputing. */
const TOLERATED_EXCESS = 1.3;
const USUAL_TURNS = 8;

/** How often each value is used, for each instruction through which it holds a register. */
function worthOf(blocks: CodeBlock[], lifetimes: Map<Value, Lifetime>): Map<Value, number> {
  const heads = new Set(blocks.flatMap(({ segment }) => segment.successors.filter(({ rank }) => rank <= segment.rank)));
  const depthOf = ({ rank }: Segment): number =>
    sum(heads, (head) => Number(head.rank <= rank && rank < head.loopRank));
  const uses = new Map<Value, number>();
  for (const { segment, nodes } of blocks) {
    const turns = USUAL_TURNS ** depthOf(segment);
    for (const { reads, writes } of nodes)
      for (const value of [...reads, ...writes]) uses.set(value, (uses.get(value) ?? 0) + turns);
  }
  return new Map([...lifetimes].map(([value, { start, end }]) => [value, (uses.get(value) ?? 0) / (end - start + 1)]));
}

/** The values that do not fit in so many general registers. */
function crowdedOut(blocks: CodeBlock[], registers: number): Value[] {
  const lifetimes = lifetimesOf(blocks);
  const worths = worthOf(blocks, lifetimes);
  const out: Value[] = [];
  let live: { value: Value; end: number; worth: number }[] = [];
  for (const [value, { start, end, isUniform }] of lifetimes) {
    if (value < 0 || isUniform) continue;
    live = [...live.filter((other) => other.end > start), { value, end, worth: worths.get(value) ?? 0 }];
    if (live.length <= registers) continue;
    const least = live.reduce((a, b) => (b.worth < a.worth ? b : a));
    out.push(live.splice(live.indexOf(least), 1)[0].value);
  }
  return out;
}

export function spill(blocks: CodeBlock[], registers: number, frameBytes: number, temporaries: Temporaries): void {
  if (registersNeeded(blocks) <= registers * TOLERATED_EXCESS) return;
  const rolled = blocks.filter(({ turns }) => turns === 1);
  const spilt = crowdedOut(rolled, Math.max(registers - PASSING_REGISTERS, 1));
  const offsets = new Map(spilt.map((value, at) => [value, frameBytes + 4 * at]));
  function withSpills(node: Node): Node[] {
    const standIns = new Map<Value, Value>();
    const access = (opcode: 'LDL' | 'STL', values: Value[]): Node[] =>
      [...new Set(values)].flatMap((value) => {
        const stackOffset = offsets.get(value);
        if (stackOffset === undefined) return [];
        const standIn = temporaries.like(value);
        standIns.set(value, standIn);
        const [reads, writes] = opcode === 'LDL' ? [[], [standIn]] : [[standIn], []];
        return { opcode, origin: node.origin, reads, writes, stackOffset, note: `${opcode} (spilt register)` };
      });
    const renamed = (values: Value[]): Value[] => values.map((value) => standIns.get(value) ?? value);
    const loads = access('LDL', node.reads);
    const reads = renamed(node.reads);
    const stores = node.origin.step.control ? [] : access('STL', node.writes);
    return [...loads, { ...node, reads, writes: renamed(node.writes) }, ...stores];
  }
  for (const block of blocks) block.nodes = block.nodes.flatMap(withSpills);
}
