/** Small counted loops, which the card's compiler unrolls so that the loads of several turns are in flight at once. */
import type { Segment, Value } from '../program/model';
import { removeUnused } from './fold';
import { opcodeOf, type Operation, renameInputs, type Temporaries } from './operation';

export const UNROLLED_TURNS = 4;
const MAX_BODY_OPERATIONS = 40;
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

/** Counters step once and the loop branches once, as the earlier turns use constant offsets. */
export function unroll(segment: Segment, body: Operation[], temporaries: Temporaries): Operation[] {
  const turns = Array.from({ length: UNROLLED_TURNS }, (_, turn) =>
    body
      .filter((operation) => turn === UNROLLED_TURNS - 1 || !(isCounter(operation) || operation.step.control))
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
