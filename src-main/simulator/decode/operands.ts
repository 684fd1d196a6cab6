/**
 * The registers that an instruction really uses. NVBit names only the first register of a wide operand, lists a
 * result that follows a predicate as a source, and leaves out predicates; the opcode says what is missing.
 */
import { mnemonicOf, opcodeFamily } from '../../../src-shared/opcodes';
import { matrixShapeOf } from '../../trace/arithmetic';
import { type MemoryAccess, memoryAccessOf } from '../../trace/memory-access';
import { REGISTERS, type StaticInstruction } from '../../trace/model';
import { isConstantRegister } from '../../trace/registers';

export interface Operands {
  reads: number[];
  writes: number[];
  /** A predicate that decides whether it runs. Such a predicate is needed earlier than an operand. */
  guard?: number;
}

/** Stands for whichever predicate was written last. */
export const LAST_PREDICATE = REGISTERS.COUNT;

const WRITES_PREDICATE = /SETP2?$|^U?PLOP3$|^R2P$|^FCHK$/;
const TAKES_PREDICATE = /^[FU]?SEL$|^U?PLOP3$|^P2R$|^VOTEU?$/;
const RESULT_AFTER_PREDICATE = /^(SHFL|ATOMG?|LOP3|MATCH)$/;
const WARP_BITS = 32 * 32;

function isPredicate(register: number): boolean {
  return register >= REGISTERS.PREDICATE;
}

/** Wide operands are aligned, so a register that is not cannot start one. */
function widen(first: number, count = 1): number[] {
  if (isConstantRegister(first)) return [];
  const fits = first < REGISTERS.ZERO && (count === 1 || first % 2 === 0);
  return fits ? Array.from({ length: Math.min(count, REGISTERS.ZERO - first) }, (_, i) => first + i) : [first];
}

/** Registers in the result, and in each source. */
type Widths = [result: number, sources: number[]];

function memoryWidths(opcode: string, access: MemoryAccess, sourceCount: number): Widths {
  const data = access.matrix ? (32 - Math.clz32(access.laneMask)) / 8 : Math.ceil(access.widthBytes / 4);
  const address = /\.E\b/.test(opcode) ? 2 : 1;
  if (opcodeFamily(opcode) === 'asyncCopy') return [0, sourceCount > 1 ? [1, address] : [address]];
  return [data, [address, data, data]];
}

function widthsOf({ opcode, immediate }: StaticInstruction, sourceCount: number): Widths {
  const access = memoryAccessOf(opcode);
  if (access) return memoryWidths(opcode, access, sourceCount);
  switch (opcodeFamily(opcode)) {
    case 'fp64':
      return [2, [2, 2, 2]];
    case 'tensor': {
      if (opcode.includes('.STEP')) return [2, [2, 2, 2]];
      const { m, n, k, inputBits, accumulatorBits, sparse } = matrixShapeOf(opcode);
      const sums = Math.ceil((m * n * accumulatorBits) / WARP_BITS);
      const a = Math.ceil((m * k * inputBits) / WARP_BITS / (sparse ? 2 : 1));
      return [sums, [a, Math.ceil((n * k * inputBits) / WARP_BITS), sums]];
    }
    case 'convert': {
      const wide = /[FSU]64/.test(opcode) ? 2 : 1;
      const [, to, from] = /^F2F\.F(\d+)\.F(\d+)/.exec(opcode) ?? [];
      if (to) return [to === '64' ? 2 : 1, [from === '64' ? 2 : 1]];
      if (opcode.startsWith('FRND')) return [wide, [wide]];
      const [float, integer] = [opcode.includes('F64') ? 2 : 1, /[SU]64/.test(opcode) ? 2 : 1];
      return opcode.startsWith('I2') ? [float, [integer]] : [integer, [float]];
    }
    case 'constantLoad':
      return [opcode.includes('.64') ? 2 : 1, []];
    default:
      if (opcode === 'CS2R') return [2, []];
      if (!opcode.includes('.WIDE')) return [1, []];
      return [2, sourceCount === 3 ? [1, 1, 2] : immediate ? [1, 2] : []];
  }
}

function infer(instruction: StaticInstruction): Operands {
  const { opcode } = instruction;
  const mnemonic = mnemonicOf(opcode);
  const displaced = instruction.destinations.length === 0 && RESULT_AFTER_PREDICATE.test(mnemonic);
  const destinations = displaced ? instruction.sources.slice(0, 1) : instruction.destinations;
  const sources = instruction.sources.slice(displaced ? 1 : 0);
  const [resultWidth, sourceWidths] = widthsOf(instruction, sources.length);
  const writes = destinations.flatMap((register) => widen(register, resultWidth));
  const reads = sources.flatMap((register, position) => widen(register, sourceWidths[position]));
  if (WRITES_PREDICATE.test(mnemonic) || (displaced && mnemonic === 'LOP3')) writes.push(LAST_PREDICATE);
  if (TAKES_PREDICATE.test(mnemonic) || opcode.endsWith('.EX')) reads.push(LAST_PREDICATE);
  // The upper half of a 64-bit sum takes the carry of the lower.
  if (/\.X\b/.test(opcode) && writes[0] % 2 === 1) reads.push(writes[0] - 1);
  const branches = ['branch', 'exit'].includes(opcodeFamily(opcode));
  return { reads, writes, guard: branches ? LAST_PREDICATE : undefined };
}

export function operandsOf(instruction: StaticInstruction, complete: boolean): Operands {
  if (!complete) return infer(instruction);
  const reads = instruction.sources.filter((register) => !isConstantRegister(register));
  const writes = instruction.destinations.filter((register) => !isConstantRegister(register));
  const mnemonic = mnemonicOf(instruction.opcode);
  const isOperand =
    TAKES_PREDICATE.test(mnemonic) || WRITES_PREDICATE.test(mnemonic) || /\.X\b/.test(instruction.opcode);
  return { reads, writes, guard: isOperand ? undefined : reads.find(isPredicate) };
}
