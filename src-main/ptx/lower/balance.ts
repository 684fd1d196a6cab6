/** The integer pipe has half the lanes of the FP32 one, so moves and sums go to the multiplier while that has less to do. */
import { opcodeFamily, type OpcodeFamily } from '../../../src-shared/opcodes';
import type { Node } from './operation';

/** What each family adds to the integer pipe's cycles, less what it adds to the multiplier's. */
const EXCESS_CYCLES: Partial<Record<OpcodeFamily, number>> = {
  integer: 2,
  move: 2,
  pack: 2,
  fp32Compare: 2,
  multiply: -2,
  fp32: -1,
};
const ON_MULTIPLIER: Record<string, string> = { MOV: 'IMAD.MOV', IADD3: 'IMAD.IADD', LEA: 'IMAD' };

const excessOf = (opcode: string): number => EXCESS_CYCLES[opcodeFamily(opcode)] ?? 0;

export function balancePipes(nodes: Node[]): void {
  const movable = nodes.filter(({ opcode, reads }) => opcode in ON_MULTIPLIER && reads.length <= 2);
  const excess = nodes.reduce((sum, { opcode }) => sum + excessOf(opcode), 0);
  const share = excess / (excessOf('IADD3') - excessOf('IMAD')) / movable.length;
  movable.forEach((node, at) => {
    if (share > 0 && Math.floor((at + 1) * share) > Math.floor(at * share)) node.opcode = ON_MULTIPLIER[node.opcode];
  });
}
