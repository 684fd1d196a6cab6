import type { MemorySpace } from '../../../src-shared/kernel';
import { type MemoryAccess, memoryAccessOf } from '../../trace/memory-access';
import type { StaticInstruction } from '../../trace/model';

/** What the executions of one static instruction add up to. */
export class InstructionCounts {
  readonly access: MemoryAccess | undefined;
  space: MemorySpace | null = null;
  executions = 0;
  lanes = 0;
  requests = 0;
  sectors = 0;
  globalRequests = 0;
  globalSectors = 0;
  usedBytes = 0;
  wavefronts = 0;
  bankConflicts = 0;

  constructor(readonly instruction: StaticInstruction) {
    this.access = memoryAccessOf(instruction.opcode);
  }
}
