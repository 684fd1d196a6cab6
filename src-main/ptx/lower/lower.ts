/** Makes of a compiled program the code that the card would run, as far as timing can tell. */
import type { StaticInstruction } from '../../trace/model';
import type { Emission, Program, Routine, Value } from '../program/model';
import type { Instruction } from '../syntax/tree';
import { reconvergences, varyingValues } from './divergence';
import { expandAll } from './expand';
import { coalesceMoves, propagateCopies, removeUnused } from './fold';
import { fuse } from './fuse';
import { type Node, type Operation, operationsOf, Temporaries } from './operation';
import { allocate, type CodeBlock, lifetimesOf } from './registers';
import { loadStackPointer, markReconvergence, saveAcrossRecursion } from './scaffolding';
import { schedule } from './schedule';
import { isUnrolled, renameResults, unroll, UNROLLED_TURNS } from './unroll';
import { vectoriseSharedLoads } from './vectorise';

const INSTRUCTION_BYTES = 16;
/** What the card's compiler aims for when nothing forces more, as it allows full occupancy. */
const USUAL_REGISTERS = 32;
/** The stack pointer and those that the hardware keeps. */
const RESERVED_REGISTERS = 3;
const LEAST_SPARE_REGISTERS = 12;

export interface Lowering {
  /** The static table of the trace. Each segment's emissions index it. */
  instructions: StaticInstruction[];
  /** An estimate, for each thread. */
  registers: number;
}

function simplified(routine: Routine, program: Program): Operation[][] {
  let bodies = routine.segments.map(operationsOf);
  vectoriseSharedLoads(bodies, routine, program);
  propagateCopies(bodies);
  bodies = removeUnused(bodies);
  fuse(bodies);
  coalesceMoves(bodies);
  return removeUnused(bodies);
}

function codeOf(routine: Routine, program: Program, registers: number): CodeBlock[] {
  const temporaries = new Temporaries();
  const bodies = simplified(routine, program);
  const varying = varyingValues(bodies);
  const joins = reconvergences(routine.segments, bodies, varying);
  for (const operation of bodies.flat())
    operation.isUniform = operation.transfers[0]?.base.every((value) => !varying.has(value));
  const blocks = bodies.flatMap((body, at) => {
    const segment = routine.segments[at];
    const versions = isUnrolled(segment, body) ? [unroll(segment, body, temporaries), body] : [body];
    renameResults(body, temporaries);
    return versions.map((version) => ({
      segment,
      nodes: expandAll(version, temporaries),
      isUnrolled: version !== body,
    }));
  });
  scheduleBlocks(blocks, registers);
  markReconvergence(blocks, joins);
  if (routine === program.kernel) loadStackPointer(blocks);
  else saveAcrossRecursion(blocks, routine, temporaries);
  return blocks;
}

function scheduleBlocks(blocks: CodeBlock[], registers: number): void {
  const lifetimes = lifetimesOf(blocks);
  const lasting = [...lifetimes].filter(([value, { isLocal, isUniform }]) => value > 0 && !isLocal && !isUniform);
  const isLocal = (value: Value): boolean => lifetimes.get(value)?.isLocal ?? false;
  let position = 0;
  for (const block of blocks) {
    const middle = position + block.nodes.length / 2;
    position += block.nodes.length;
    if (block.nodes.length <= 2) continue;
    const taken = lasting.filter(([, { start, end }]) => start <= middle && end >= middle).length;
    block.nodes = schedule(block.nodes, Math.max(registers - taken, LEAST_SPARE_REGISTERS), isLocal);
  }
}

function staticOf(node: Node, index: number, registers: Map<Value, number>, line: number): StaticInstruction {
  const { opcode, origin, constantOffset, immediate, commits, note } = node;
  const registersOf = (values: Value[]): number[] => [...new Set(values.map((value) => registers.get(value) ?? 0))];
  const steps = [...origin.absorbed, origin.step];
  return {
    pc: index * INSTRUCTION_BYTES,
    opcode,
    destinations: registersOf(node.writes),
    sources: registersOf(node.reads),
    ...(constantOffset !== undefined && { constantOffset }),
    ...(immediate !== undefined && { immediate }),
    ...(commits && { commits }),
    ...(opcode === 'BAR' && { barrier: { id: 0 } }),
    line,
    text: note ?? steps.map(({ instruction }) => instruction.text.trim()).join('; '),
  };
}

function emissionOf({ origin, transfer, stackOffset = -1, isByLeader = false }: Node, index: number): Emission {
  return { index, step: origin.maskIndex, slot: transfer?.slot ?? -1, stackOffset, isByLeader };
}

/** `registers` is the count that the launch states, if it does. `lineOf` gives the line that a listing shows. */
export function lower(program: Program, registers: number | undefined, lineOf: (at: Instruction) => number): Lowering {
  const instructions: StaticInstruction[] = [];
  const usable = (registers ?? USUAL_REGISTERS) - RESERVED_REGISTERS;
  let used = 0;
  for (const routine of program.routines.values()) {
    const blocks = codeOf(routine, program, usable);
    const allocation = allocate(lifetimesOf(blocks), usable);
    used = Math.max(used, allocation.count);
    for (const { segment, nodes, isUnrolled } of blocks) {
      const emissions: Emission[] = [];
      for (const node of nodes) {
        const index = instructions.length;
        instructions.push(staticOf(node, index, allocation.registers, lineOf(node.origin.step.instruction)));
        if (node.opcode === 'BAR') segment.barrierIndex = index;
        else emissions.push(emissionOf(node, index));
      }
      if (isUnrolled) segment.unrolled = { turns: UNROLLED_TURNS, emissions };
      else segment.emissions = emissions;
    }
  }
  return { instructions, registers: used + RESERVED_REGISTERS };
}
