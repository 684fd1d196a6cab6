/** Neighbouring loads from shared memory become one wider load, where the address is known to be aligned. */
import type { Program, Routine } from '../program/model';
import type { Instruction, Operand, Register } from '../syntax/tree';
import { opcodeOf, type Operation } from './operation';

const WIDEST_BYTES = 16;

type Alignments = Map<Register, number>;
type Rule = (alignments: number[], instruction: Instruction) => number;

const least: Rule = (alignments) => Math.min(...alignments);

/** From the power of two that divides each source to one that divides the result. */
const RULES = new Map<string, Rule>(
  Object.entries({
    mov: least,
    cvt: least,
    add: least,
    sub: least,
    or: least,
    xor: least,
    selp: ([a, b]) => Math.min(a, b),
    and: (alignments) => Math.max(...alignments),
    mul: ([a, b], { modifiers }) => (modifiers.includes('hi') ? 1 : a * b),
    mad: ([a, b, c], { modifiers }) => (modifiers.includes('hi') ? 1 : Math.min(a * b, c)),
    shl: ([a], { operands: [, , count] }) => (count.kind === 'integer' ? a * 2 ** Number(count.value & 63n) : a),
  } satisfies Record<string, Rule>),
);

const divisorOf = (value: number): number => Math.min(value & -value || WIDEST_BYTES, WIDEST_BYTES);

function alignmentOf(operand: Operand, known: Alignments, { sharedVariables }: Program): number {
  if (operand.kind === 'register') return known.get(operand.register) ?? WIDEST_BYTES;
  if (operand.kind === 'integer') return divisorOf(Number(operand.value & 0xffn));
  if (operand.kind !== 'variable') return 1;
  return divisorOf((sharedVariables.find(({ name }) => name === operand.variable.name)?.start ?? 1) + operand.offset);
}

/** Starts from the hope that every register is aligned, and lowers that until it holds for every instruction. */
function alignmentsOf({ segments }: Routine, program: Program): Alignments {
  const known: Alignments = new Map();
  const steps = segments.flatMap((segment) => segment.steps).filter(({ usage }) => usage.writes.length > 0);
  for (let changed = true; changed;) {
    changed = false;
    for (const { instruction } of steps) {
      const [result, ...sources] = instruction.operands;
      const alignments = sources.map((source) => alignmentOf(source, known, program));
      const alignment = RULES.get(instruction.name)?.(alignments, instruction) ?? 1;
      for (const item of result.kind === 'list' ? result.items : [result]) {
        if (item.kind !== 'register' || alignment >= alignmentOf(item, known, program)) continue;
        known.set(item.register, alignment);
        changed = true;
      }
    }
  }
  return known;
}

/** `loads` share a base. Each group that fills an aligned piece is merged into its earliest load. */
function merge(loads: Operation[], pieceBytes: number): void {
  const candidates = loads.filter(({ writes, transfers }) => writes.length > 0 && transfers[0].bytes < pieceBytes);
  for (const group of Map.groupBy(candidates, ({ transfers }) =>
    Math.floor(transfers[0].offset / pieceBytes),
  ).values()) {
    const byOffset = group.toSorted((a, b) => a.transfers[0].offset - b.transfers[0].offset);
    const transfers = byOffset.map((load) => load.transfers[0]);
    const isFull = transfers.reduce((sum, { bytes }) => sum + bytes, 0) === pieceBytes;
    if (!isFull || new Set(transfers.map(({ offset }) => offset)).size < group.length) continue;
    const writes = byOffset.flatMap((load) => load.writes);
    const [first, ...rest] = group;
    for (const load of rest) load.writes = [];
    first.writes = writes;
    first.transfers = [{ ...transfers[0], bytes: pieceBytes }];
    first.absorbed.push(...rest.map(({ step }) => step));
  }
}

/** Leaves the absorbed loads with no result, for `removeUnused`. */
export function vectoriseSharedLoads(blocks: Operation[][], routine: Routine, program: Program): void {
  const isCandidate = (operation: Operation): boolean =>
    /^ld\.shared/.test(opcodeOf(operation)) && operation.transfers[0].bytes >= 4;
  if (!blocks.some((block) => block.some(isCandidate))) return;
  const known = alignmentsOf(routine, program);
  for (const block of blocks) {
    // Loads can be merged while their base is unchanged and nothing has written to shared memory.
    const versions = new Map<number, number>();
    let stores = 0;
    const groups = Map.groupBy(block, (operation) => {
      const { step, transfers, guard, writes } = operation;
      const address = step.instruction.operands[1];
      const base = isCandidate(operation) && address.kind === 'address' ? address.base : undefined;
      const name = base?.kind === 'variable' ? base.variable.name : transfers[0]?.base[0];
      const key =
        base &&
        `${alignmentOf(base, known, program)} ${name} ${versions.get(Number(name))} ${stores} ${guard} ${step.guardFlip}`;
      if (step.gate || (step.instruction.name !== 'ld' && transfers.some(({ space }) => space !== 'global'))) stores++;
      for (const value of writes) versions.set(value, (versions.get(value) ?? 0) + 1);
      return key;
    });
    for (const [key, loads] of groups) {
      for (let bytes = parseInt(key ?? '0'); bytes >= 8; bytes /= 2) merge(loads, bytes);
    }
  }
}
