/** The layout of a warp's register file: registers, and also constants, so that every operand is read alike. */
import { LANES } from '../machine/lanes';
import { Views } from '../machine/views';
import { alignUp } from '../syntax/types';

/** Where the running path's stack frame starts. */
export const FRAME_POINTER = 0;
/** Takes what an instruction writes to `_`. */
export const SINK = 16;
export const PARAMETERS = 32;

export interface Slot {
  offset: number;
  stride: number;
}

export class RegisterFile {
  sizeBytes: number;
  private readonly constants = new Map<bigint, Slot>();
  readonly specials = new Map<string, Slot>();

  constructor(parameterBytes: number) {
    this.sizeBytes = alignUp(PARAMETERS + parameterBytes, 16);
  }

  /** `stride` is the bytes of each lane's value, or 0 for one 64-bit value in all. */
  add(stride: number): Slot {
    const offset = this.sizeBytes;
    this.sizeBytes += Math.max(stride * LANES, 16);
    return { offset, stride };
  }

  constant(bits: bigint): Slot {
    return this.once(this.constants, BigInt.asUintN(64, bits), 0);
  }

  special(name: string, isPerLane: boolean): Slot {
    return this.once(this.specials, name, isPerLane ? 8 : 0);
  }

  create(parameters: Uint8Array): Views {
    const registers = new Views(this.sizeBytes);
    registers.u8.set(parameters, PARAMETERS);
    for (const [bits, { offset }] of this.constants) registers.u64[offset >> 3] = bits;
    return registers;
  }

  private once<Key>(slots: Map<Key, Slot>, key: Key, stride: number): Slot {
    let slot = slots.get(key);
    if (!slot) slots.set(key, (slot = this.add(stride)));
    return slot;
  }
}
