/** From a routine's steps to its segments, in the order in which diverged lanes should run them. */
import type { Instruction, Label } from '../syntax/tree';
import { Segment, type Step } from './model';

/** The card's compiler turns a branch around this many instructions, or fewer, into predicates. */
const MAX_PREDICATED_STEPS = 8;
/** Jumps to jumps may go round in a circle. */
const MAX_SKIPPED_JUMPS = 8;
/** Moves and address arithmetic mostly vanish, so they count for little. */
const FREE_INSTRUCTION = /^(mov|cvta|ld\.param|mul\.wide|cvt\.[su]64\.[su]32)/;
const LONG_INSTRUCTION = /^(div|rem|sqrt|call|trap|bar|wmma|mma|wgmma|rcp\.r|membar|fence)/;

function cut(steps: Step[]): Segment[] {
  const labels = steps.flatMap(({ control }) => (control?.kind === 'jump' ? control.labels : []));
  const starts = new Set(labels.map(({ index }) => index));
  const byStart = new Map<number, Segment>();
  let current = new Segment();
  byStart.set(0, current);
  steps.forEach((step, index) => {
    if (index > 0 && (starts.has(index) || steps[index - 1].control)) {
      current = current.next = new Segment();
      byStart.set(index, current);
    }
    current.steps.push(step);
  });
  const segmentAt = ({ index }: Label): Segment => byStart.get(index) ?? current;
  for (const segment of byStart.values()) {
    if (segment.control?.kind === 'jump') segment.targets = segment.control.labels.map(segmentAt);
  }
  return [...byStart.values()];
}

function isBareJump({ steps, control }: Segment): boolean {
  return steps.length === 1 && steps[0].guardWord < 0 && control?.kind === 'jump' && !control.index;
}

/** Removes jumps that the card's compiler would not keep: to jumps, to an exit, and all that every lane takes. */
function straighten(segments: Segment[]): void {
  function skip(segment: Segment): Segment {
    let target = segment;
    for (let hops = 0; hops < MAX_SKIPPED_JUMPS && isBareJump(target); hops++) target = target.targets[0];
    return target;
  }
  for (const segment of segments) {
    segment.next = skip(segment.next);
    segment.targets = segment.targets.map(skip);
  }
  for (const segment of segments) {
    const { control, steps, targets } = segment;
    if (control?.kind !== 'jump' || control.index) continue;
    const last = steps[steps.length - 1];
    const [only, another] = targets[0].steps;
    if (!another && only.control?.kind === 'exit' && only.guardWord < 0) last.control = only.control;
    else if (last.guardWord < 0 && steps.length > 1) {
      steps.pop();
      segment.next = targets[0];
    } else continue;
    segment.targets = [];
  }
}

function predecessorsOf(segments: Iterable<Segment>): Map<Segment, Segment[]> {
  const predecessors = new Map([...segments].map((segment) => [segment, [] as Segment[]]));
  for (const segment of predecessors.keys())
    for (const next of segment.successors) predecessors.get(next)?.push(segment);
  return predecessors;
}

function reversePostOrder(entry: Segment): Segment[] {
  const order: Segment[] = [];
  const seen = new Set([entry]);
  const stack = [{ segment: entry, rest: [...entry.successors] }];
  while (stack.length > 0) {
    const { segment, rest } = stack[stack.length - 1];
    const next = rest.shift();
    if (!next) {
      order.push(segment);
      stack.pop();
    } else if (!seen.has(next)) {
      seen.add(next);
      stack.push({ segment: next, rest: [...next.successors] });
    }
  }
  return order.reverse();
}

function canBePredicated({ steps }: Segment, branch: Step): boolean {
  const cost = ({ opcode }: Instruction): number =>
    LONG_INSTRUCTION.test(opcode) ? Infinity : FREE_INSTRUCTION.test(opcode) ? 0.25 : 1;
  const isPlain = ({ control, gate, guardWord, usage }: Step): boolean =>
    !control && !gate && guardWord < 0 && !usage.writes.includes(-branch.guardWord);
  return steps.every(isPlain) && steps.reduce((sum, step) => sum + cost(step.instruction), 0) <= MAX_PREDICATED_STEPS;
}

/** Turns a short `if` or `if … else` after the segment into guards, and returns its arms if there was one. */
function predicate(segment: Segment, hasOneEntry: (segment: Segment) => boolean): Segment[] | undefined {
  const { control, steps, next, targets } = segment;
  const branch = steps[steps.length - 1];
  if (control?.kind !== 'jump' || control.index || branch.guardWord < 0) return undefined;
  const [target] = targets;
  const join = next.next === target ? target : target.next === next ? next : next.next;
  const arms = [next, target].filter((arm) => arm !== join);
  if (!arms.every((arm) => arm !== segment && arm.next === join && hasOneEntry(arm) && canBePredicated(arm, branch)))
    return undefined;
  steps.pop();
  for (const arm of arms) {
    const guardFlip = arm === target ? branch.guardFlip : ~branch.guardFlip;
    steps.push(...arm.steps.map((step) => ({ ...step, guardWord: branch.guardWord, guardFlip })));
  }
  segment.targets = [];
  segment.next = join;
  return arms;
}

/** Predicates short branches, and joins each segment with a successor that nothing else leads to. */
function lengthen(entry: Segment): void {
  const order = reversePostOrder(entry);
  const entries = new Map([...predecessorsOf(order)].map(([segment, from]) => [segment, from.length]));
  const hasOneEntry = (segment: Segment): boolean => segment !== entry && entries.get(segment) === 1;
  const absorbed = new Set<Segment>();
  for (const segment of order) {
    while (!absorbed.has(segment)) {
      const arms = predicate(segment, hasOneEntry);
      const { next } = segment;
      if (arms) {
        for (const arm of arms) absorbed.add(arm);
        entries.set(next, (entries.get(next) ?? 0) - 1);
      } else if (!segment.control && next !== segment && hasOneEntry(next)) {
        for (const step of next.steps) segment.steps.push(step);
        segment.targets = next.targets;
        segment.next = next.next;
        absorbed.add(next);
      } else break;
    }
  }
}

/** A topological order in which each loop is in one piece, so that lanes that leave it wait for those still in it. */
function rank(entry: Segment): Segment[] {
  const order = reversePostOrder(entry);
  order.forEach((segment, position) => (segment.rank = position));
  const predecessors = predecessorsOf(order);
  // For each segment, the positions of the heads of the loops around it, outermost first, and then its own.
  const keys = order.map((): number[] => []);
  const loops = new Map<Segment, Set<Segment>>();
  for (const head of order) {
    const body = new Set(predecessors.get(head)?.filter((from) => from.rank >= head.rank));
    for (const member of body) {
      if (member !== head) for (const from of predecessors.get(member) ?? []) if (from.rank > head.rank) body.add(from);
    }
    loops.set(head, body.add(head));
    for (const member of body) keys[member.rank].push(head.rank);
  }
  order.sort((a, b) => {
    const [first, second] = [keys[a.rank], keys[b.rank]];
    const differs = first.findIndex((position, depth) => position !== second[depth]);
    return differs < 0 || differs >= second.length ? first.length - second.length : first[differs] - second[differs];
  });
  order.forEach((segment, position) => (segment.rank = position));
  for (const [head, body] of loops)
    for (const member of body) head.loopRank = Math.max(head.loopRank, member.rank + 0.5);
  return order;
}

/** The last step must be one that no lane gets past. */
export function buildSegments(steps: Step[]): Segment[] {
  const segments = cut(steps);
  straighten(segments);
  lengthen(segments[0]);
  const ranked = rank(segments[0]);
  for (const segment of ranked) {
    // A loop that jumps out and otherwise goes round becomes one that jumps back, as the card has it.
    if (segment.next === segment && segment.targets.length === 1 && segment.successors.length === 2) {
      [segment.next, segment.targets] = [segment.targets[0], [segment]];
      segment.steps[segment.steps.length - 1].guardFlip ^= -1;
    }
    for (const step of segment.steps) for (const { locator } of step.usage.accesses) locator.slot = segment.slotCount++;
  }
  return ranked;
}
