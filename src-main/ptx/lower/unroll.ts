/** Small counted loops, which the card's compiler unrolls so that the loads of several turns are in flight at once. */
import type { Segment, Value } from '../program/model';
import { removeUnused } from './fold';
import { opcodeOf, type Operation, renameInputs, type Temporaries } from './operation';

/** The most turns at a time, and then what takes the turns that are left over. */
export const UNROLLED_TURNS = [4, 2];
const MAX_BODY_OPERATIONS = 64;
const TOO_LONG_TO_UNROLL = /^(div|rem|sqrt|rcp\.r|call|atom|ld\.volatile|w?mma|wgmma)/;

/** `i += constant` */
function isCounter(operation: Operation): boolean {
  const { reads, writes, guard } = operation;
  return /^(add|sub)\.[su]/.test(opcodeOf(operation)) && guard === undefined && reads.join() === writes.join();
}

export function isUnrolled(segment: Segment, body: Operation[]): boolean {
  const branch = body[body.length - 1];
  if (segment.targets.length !== 1 || segment.targets[0] !== segment || branch.guard === undefined) return false;
  if (
    body.length > MAX_BODY_OPERATIONS ||
    segment.steps.some(({ gate, instruction }) => gate ?? instruction.keepRolled)
  )
    return false;
  const test = body.findLast(({ writes }) => branch.guard !== undefined && writes.includes(branch.guard));
  const changing = body.filter(({ writes }) => writes.some((value) => test?.reads.includes(value)));
  const isCounted = changing.length === 1 && isCounter(changing[0]);
  return isCounted && !body.some((operation) => TOO_LONG_TO_UNROLL.test(opcodeOf(operation)));
}

/** Gives every result but a value's last a new name, so that only true dependences hold the schedule back. */
export function renameResults(block: Operation[], temporaries: Temporaries): void {
  const lastWriters = new Map<Value, Operation>();
  for (const operation of block) {
    // A guarded result is merged with the one before, so both need the same register.
    for (const value of operation.writes) if (operation.guard === undefined) lastWriters.set(value, operation);
  }
  const names = new Map<Value, Value>();
  for (const operation of block) {
    renameInputs(operation, (value) => names.get(value) ?? value);
    operation.writes = operation.writes.map((value) => {
      if (lastWriters.get(value) === operation) names.delete(value);
      else if (operation.guard === undefined) names.set(value, temporaries.like(value));
      return names.get(value) ?? value;
    });
  }
}

/** The operations that give an address which moves by a constant in each turn. */
function steadyAddresses(body: Operation[]): Set<Operation> {
  const changing = new Set(body.filter((operation) => !isCounter(operation)).flatMap(({ writes }) => writes));
  const steady = new Set<Operation>();
  for (const operation of body) {
    if (!/^add\.[su]64$/.test(opcodeOf(operation)) || isCounter(operation)) continue;
    const isScaled = operation.absorbed.some(({ usage }) => usage.reads.length > 1);
    if (!isScaled && !operation.reads.some((value) => changing.has(value))) steady.add(operation);
  }
  return steady;
}

/** Counters step once and the loop branches once, as the earlier turns use constant offsets. */
export function unroll(segment: Segment, body: Operation[], count: number, temporaries: Temporaries): Operation[] {
  const addresses = steadyAddresses(body);
  const turns = Array.from({ length: count }, (_, turn) =>
    body
      .filter((operation) => turn === count - 1 || !(isCounter(operation) || operation.step.control))
      .filter((operation) => turn === 0 || !addresses.has(operation))
      .map((operation) => ({
        ...operation,
        maskIndex: operation.maskIndex + turn * segment.steps.length,
        transfers: operation.transfers.map((transfer) => ({
          ...transfer,
          slot: transfer.slot + turn * segment.slotCount,
        })),
      })),
  ).flat();
  const original = new Set(body.flatMap(({ writes }) => writes));
  renameResults(turns, temporaries);
  return removeUnused([turns], (value) => original.has(value))[0];
}
