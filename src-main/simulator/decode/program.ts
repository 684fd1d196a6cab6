import { opcodeFamily } from '../../../src-shared/opcodes';
import { matrixShapeOf } from '../../trace/arithmetic';
import { REGISTERS, type KernelTrace, type StaticInstruction } from '../../trace/model';
import { CODE_LINE_BYTES, CONSTANT_LINES, NO_LINE, Origin, Pipe } from '../codes';
import type { Gpu } from '../config/parameters';
import { instructionEnergyOf } from '../power/instruction-energy';
import { bankDemandOf, readsIn } from './banks';
import { refuseWhatIsLacking } from './capabilities';
import { LAST_PREDICATE, type Operands, operandsOf } from './operands';
import { Operation } from './operation';
import { timingOf } from './timing';

const INSTRUCTION_BYTES = 16;
/** Code beyond 32 MB shares lines with earlier code. */
const CODE_LINE_BITS = 0x3ffff;
const CONSTANT_LINE_BYTES = 64;
/** The driver puts the launch's dimensions in line 0, and the kernel's parameters from this line on. */
const FIRST_PARAMETER_LINE = 8;
const PARAMETERS_PER_LINE = 8;
const MAX_PARAMETER_LINES = 16;

/** The six dependence counters of the control bits are numbered after the registers. */
const FIRST_COUNTER = REGISTERS.COUNT + 1;
const NO_COUNTER = 7;

/**
 * A kernel's static table, decoded. A trace may still be growing, so an instruction's decoding depends on earlier
 * ones alone: results are then the same however the table arrives.
 */
export class Program {
  readonly operations: Operation[] = [];
  readonly patterns: number[][];
  /** A register has two scoreboard slots: when it can be read, and when it can be written. Slot 0 is none. */
  slotCount = 2;
  private readonly slots = new Map<number, number>();
  /** The registers that the last decoded instruction leaves in the reuse cache. */
  private reusable: number[] = [];
  private readonly constantReads = { constantLoad: 0, uniformConstant: 0 };

  constructor(
    private readonly trace: Pick<KernelTrace, 'header' | 'instructions' | 'patterns'>,
    private readonly gpu: Gpu,
  ) {
    this.patterns = trace.patterns;
  }

  /** Decodes what the trace has gained. */
  update(): void {
    const { operations, trace } = this;
    if (operations.length === trace.instructions.length) return;
    const gained = trace.instructions.slice(operations.length);
    refuseWhatIsLacking(
      trace.header.name,
      gained.map(({ opcode }) => opcode),
      this.gpu,
    );
    for (const instruction of gained) operations.push(this.decode(instruction));
  }

  private decode(instruction: StaticInstruction): Operation {
    const operation = Object.assign(
      new Operation(),
      timingOf(instruction, this.gpu),
      instructionEnergyOf(instruction.opcode, this.gpu),
    );
    const operands = operandsOf(instruction, this.trace.header.operandsComplete);
    operation.pc = instruction.pc | 0;
    operation.codeLine = (instruction.pc / CODE_LINE_BYTES) & CODE_LINE_BITS;
    operation.constantLine = this.constantLineOf(instruction);
    operation.slowsClock = operation.pipe === Pipe.tensor && matrixShapeOf(instruction.opcode).inputBits < 64;
    if (this.gpu['registers.bankConflicts']) this.followBanks(operation, instruction.opcode, operands);
    if (instruction.control === undefined) this.followRegisters(operation, operands);
    else this.followControlBits(operation, instruction.control);
    return operation;
  }

  /** The compiler has the reuse cache keep what the next instruction needs too. Products read at their own pace. */
  private followBanks(operation: Operation, opcode: string, { reads, writes }: Operands): void {
    const previous = this.operations.at(-1);
    const follows = previous && previous.pc < operation.pc && operation.pc <= previous.pc + INSTRUCTION_BYTES;
    const banked = operation.pipe === Pipe.tensor ? [] : reads;
    const staysInSubCore = operation.kind === 'arithmetic' || operation.kind === 'branch';
    const kept = follows && staysInSubCore ? this.reusable : [];
    operation.bankDemand = bankDemandOf(banked);
    operation.bankDemandWithReuse = bankDemandOf(banked.filter((register) => !kept.includes(register)));
    if (operation.component === 'FP32')
      operation.unreadOperands = Math.max(
        0,
        (opcode.startsWith('FFMA') ? 3 : 2) - readsIn(operation.bankDemandWithReuse),
      );
    this.reusable = staysInSubCore ? banked.filter((register) => !writes.includes(register)) : [];
  }

  private followRegisters(operation: Operation, { reads, writes, guard }: Operands): void {
    const readable = (register: number): number => this.slotOf(register);
    const writable = (register: number): number => this.slotOf(register) + 1;
    // A warpgroup product accumulates in the tensor cores, and is awaited by its group.
    const isProduct = operation.kind === 'warpgroupProduct';
    const sources = isProduct ? reads.filter((register) => !writes.includes(register)) : reads;
    const overwritten = isProduct ? [] : writes.filter((register) => register !== LAST_PREDICATE);
    operation.awaits = [...new Set([...sources.map(readable), ...overwritten.map(writable)])];
    if (guard !== undefined) operation.guard = readable(guard);
    if (isProduct) return;
    const isLate = operation.origin >= Origin.short;
    operation.results = isLate ? [...writes.map(readable), ...overwritten.map(writable)] : writes.map(readable);
    if (operation.access) operation.holds = reads.filter((register) => register < REGISTERS.ZERO).map(writable);
  }

  /** The compiler has worked out fixed latencies, and hardware checks nothing but its counters. */
  private followControlBits(operation: Operation, control: number): void {
    const counter = (number: number): number[] => (number === NO_COUNTER ? [] : [this.slotOf(FIRST_COUNTER + number)]);
    // Barriers block late, so the stall of the instruction that follows one passes in its shadow.
    const previous = this.operations.at(-1);
    operation.gap = previous?.kind === 'barrier' && previous.pc < operation.pc ? 1 : Math.max(1, control & 15);
    operation.results = counter((control >> 5) & 7);
    operation.holds = counter((control >> 8) & 7);
    operation.awaits = [0, 1, 2, 3, 4, 5].filter((number) => (control >> (11 + number)) & 1).flatMap(counter);
    if (operation.results.length > 0) operation.origin = Math.max(operation.origin, Origin.short);
  }

  private slotOf(register: number): number {
    let slot = this.slots.get(register);
    if (slot === undefined) {
      this.slots.set(register, (slot = this.slotCount));
      this.slotCount += 2;
    }
    return slot;
  }

  /** Traces give no constant addresses. Kernels read the launch's dimensions first, then parameter by parameter. */
  private constantLineOf({ opcode, constantOffset, control }: StaticInstruction): number {
    if (constantOffset !== undefined) return (constantOffset / CONSTANT_LINE_BYTES) & (CONSTANT_LINES - 1);
    const family = opcodeFamily(opcode);
    if (family !== 'constantLoad' && (family !== 'uniformConstant' || control !== undefined)) return NO_LINE;
    const read = this.constantReads[family]++;
    return read === 0 ? 0 : FIRST_PARAMETER_LINE + (Math.floor(read / PARAMETERS_PER_LINE) % MAX_PARAMETER_LINES);
  }
}
