/**
 * The lowering works on copies of the steps that keep only which values they read and write. It decides what the
 * trace looks like and never what is computed, so a rule that misjudges costs accuracy of timing and nothing else.
 */
import type { Segment, Step, Value } from '../program/model';

/** The part of an operation that accesses memory. */
export interface Transfer {
  space: 'global' | 'shared' | 'local' | 'generic';
  bytes: number;
  base: Value[];
  offset: number;
  /** Of the recorded addresses. */
  slot: number;
}

/** A PTX instruction, on its way to SASS. */
export interface Operation {
  step: Step;
  /** Of its mask, among those recorded for the segment. */
  maskIndex: number;
  reads: Value[];
  writes: Value[];
  guard: Value | undefined;
  transfers: Transfer[];
  /** Set where it has absorbed another, in place of the recipe of its own opcode. */
  recipe?: string;
  /** Whether all lanes are known to access one address. */
  isUniform?: boolean;
  /** The instructions that it has absorbed. */
  absorbed: Step[];
}

/** A SASS instruction whose registers are still values. */
export interface Node {
  opcode: string;
  origin: Operation;
  reads: Value[];
  writes: Value[];
  transfer?: Transfer;
  constantOffset?: number;
  immediate?: number;
  /** Closes a group of `wgmma`. */
  commits?: boolean;
  /** For a register that is saved or restored: its place in local memory. */
  stackOffset?: number;
  /** One lane acts for all. */
  isByLeader?: boolean;
  /** What a listing shows, where no PTX stands behind it. */
  note?: string;
}

export function operationsOf({ steps }: Segment): Operation[] {
  return steps.map((step, maskIndex) => ({
    step,
    maskIndex,
    reads: [...step.usage.reads],
    writes: [...step.usage.writes],
    guard: step.guardWord < 0 ? undefined : -step.guardWord,
    transfers: step.usage.accesses.map(({ locator: { space, bytes, slot }, base, offset }) => {
      return { space, bytes, base, offset, slot };
    }),
    absorbed: [],
  }));
}

export function opcodeOf({ step }: Operation): string {
  return step.instruction.opcode;
}

/** All that it reads: data, addresses and its guard. */
export function inputsOf({ reads, transfers, guard }: Operation): Value[] {
  return [...reads, ...transfers.flatMap(({ base }) => base), ...(guard === undefined ? [] : [guard])];
}

/** `rename` gives undefined for a value that has become a constant. */
export function renameInputs(operation: Operation, rename: (value: Value) => Value | undefined): void {
  const renameAll = (values: Value[]): Value[] => values.map(rename).filter((value) => value !== undefined);
  operation.reads = renameAll(operation.reads);
  operation.transfers = operation.transfers.map((transfer) => ({ ...transfer, base: renameAll(transfer.base) }));
  if (operation.guard !== undefined) operation.guard = rename(operation.guard);
}

export function countBy(values: Value[]): Map<Value, number> {
  const counts = new Map<Value, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}

/** Values that no PTX register has, as a register file's words are far fewer. */
export class Temporaries {
  private last = 2 ** 29;

  like(value: Value): Value {
    return Math.sign(value) * ++this.last;
  }
}
