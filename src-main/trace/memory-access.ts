/** What an opcode says about its access to memory. */
import type { MemorySpace } from '../../src-shared/kernel';
import { mnemonicOf, opcodeFamily, type OpcodeFamily } from '../../src-shared/opcodes';
import { joinAddress } from './bits';
import { isInWindow } from './layout';
import type { KernelHeader } from './model';
import type { RecordCursor } from './record-cursor';
import { Sharing } from './shared-banks';

export interface MemoryAccess {
  /** A generic access is placed by its address; see `spaceOf`. */
  space: MemorySpace | 'generic';
  operation: 'load' | 'store' | 'atomic';
  /** Bytes a lane. */
  widthBytes: number;
  /** `LDSM` and `STSM` take a row's address from each of their first 8, 16 or 32 lanes; the others are ignored. */
  laneMask: number;
  matrix: boolean;
}

const ACCESSES: Partial<Record<OpcodeFamily, [MemoryAccess['space'], MemoryAccess['operation']]>> = {
  globalLoad: ['global', 'load'],
  asyncCopy: ['global', 'load'],
  globalStore: ['global', 'store'],
  genericLoad: ['generic', 'load'],
  genericStore: ['generic', 'store'],
  atomic: ['generic', 'atomic'],
  reduction: ['global', 'atomic'],
  localLoad: ['local', 'load'],
  localStore: ['local', 'store'],
  sharedLoad: ['shared', 'load'],
  sharedStore: ['shared', 'store'],
  sharedAtomic: ['shared', 'atomic'],
};

const MATRIX_ROW_BYTES = 16;
const MAX_WIDTH_BYTES = 32;
const PACKED_TYPE = /^B?F(16|32)X(\d)$/i;
const PLAIN_TYPE = /^[USFB]?(8|16|32|64|128|256)$/;

/** A trace's own width column is wrong for signed, floating-point and matrix types, so the opcode decides. */
function widthBytesOf(modifiers: string[]): number {
  for (const modifier of modifiers) {
    const [, bits, count = 1] = PLAIN_TYPE.exec(modifier) ?? PACKED_TYPE.exec(modifier) ?? [];
    if (bits) return Math.min(MAX_WIDTH_BYTES, (Number(bits) / 8) * Math.max(1, Number(count)));
  }
  return 4;
}

export function memoryAccessOf(opcode: string): MemoryAccess | undefined {
  const [space, operation] = ACCESSES[opcodeFamily(opcode)] ?? [];
  if (!space || !operation) return undefined;
  const mnemonic = mnemonicOf(opcode);
  const modifiers = opcode.split('.').slice(1);
  if (mnemonic === 'LDSM' || mnemonic === 'STSM') {
    const laneMask = modifiers.includes('4') ? -1 : modifiers.includes('2') ? 0xffff : 0xff;
    return { space, operation, widthBytes: MATRIX_ROW_BYTES, laneMask, matrix: true };
  }
  return {
    space: mnemonic === 'ATOMG' ? 'global' : space,
    operation,
    widthBytes: widthBytesOf(modifiers),
    laneMask: -1,
    matrix: false,
  };
}

/** The space of a record's access. A generic one goes by its first lane. */
export function spaceOf(access: MemoryAccess, record: RecordCursor, header: KernelHeader): MemorySpace {
  if (access.space !== 'generic') return access.space;
  const address = joinAddress(record.words[record.addressAt], record.words[record.addressAt + 1]);
  return isInWindow(address, header.sharedBase) ? 'shared' : isInWindow(address, header.localBase) ? 'local' : 'global';
}

export function sharingOf({ operation, matrix }: MemoryAccess): Sharing {
  return operation === 'atomic' ? Sharing.none : operation === 'load' && !matrix ? Sharing.pairs : Sharing.words;
}
