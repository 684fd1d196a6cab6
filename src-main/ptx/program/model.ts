/** A kernel, compiled: routines of segments of steps. */
import type { Locator } from '../machine/locator';
import type { Port, Run } from '../machine/ports';
import type { Warp } from '../machine/warp';
import type { Instruction, Label } from '../syntax/tree';
import type { RegisterFile } from './register-file';

/** A 32-bit piece of a PTX register, by number. Predicates are negative. */
export type Value = number;

/** An argument or a result of a call: bytes of the stack frame, or a register. */
export type Place = { frameOffset: number; sizeBytes: number } | { port: Port; sizeBytes: number };

export interface BarrierControl {
  kind: 'barrier';
  id: Port;
  threads?: Port;
  waits: boolean;
  /** All threads of a warp must use this same instruction. */
  aligned: boolean;
  /** `bar.red`: the predicate that is counted, and what to do with the count. */
  vote?: { source: Port; deliver(warp: Warp, mask: number, ayes: number, voters: number): void };
}

export interface CallControl {
  kind: 'call';
  callee: { name: string } | { pointer: Port };
  arguments: Place[];
  results: Place[];
}

/** What ends a segment. `index` picks among a jump's labels. */
export type Control =
  | { kind: 'jump'; labels: Label[]; index?: Port }
  | { kind: 'return' }
  | { kind: 'exit' }
  | CallControl
  | BarrierControl;

/** What must hold before a step can run. */
export type Gate =
  /** The lanes of `members` take part together, perhaps from different places. All publish, then all run. */
  | { kind: 'collective'; members: Port; publish?: Run }
  /** One that `timesOut` runs in the end even so. */
  | { kind: 'wait'; isOpen(warp: Warp, mask: number): boolean; timesOut: boolean };

export interface Access {
  locator: Locator;
  /** The registers that hold the address, and the constant added to them. */
  base: Value[];
  offset: number;
}

/** What the lowering to SASS needs to know of an instruction. */
export interface Usage {
  reads: Value[];
  writes: Value[];
  accesses: Access[];
  /** Where it reads a kernel parameter. */
  parameterOffset?: number;
  specialRegister?: string;
  /** Where its operands do not tell what the card runs: the opcode of each access or, with none, of each equal part. */
  opcodes?: string[];
}

export interface Step {
  instruction: Instruction;
  run: Run;
  /** The word of the register file that guards it, or -1; the guard is that word xor `guardFlip`. */
  guardWord: number;
  guardFlip: number;
  gate: Gate | undefined;
  control: Control | undefined;
  usage: Usage;
}

/** One record of the trace: which static instruction, and whose mask and addresses it takes. */
export interface Emission {
  index: number;
  step: number;
  /** Of the addresses; -1 for none. */
  slot: number;
  /** In place of recorded addresses, the one offset in local memory of all lanes; -1 for none. */
  stackOffset: number;
  /** Only the first of the step's lanes takes part. */
  isByLeader: boolean;
}

/** A straight run of steps, of which only the last may have a `control`. */
export class Segment {
  steps: Step[] = [];
  /** Where lanes go that no jump takes elsewhere. */
  next: Segment = this;
  targets: Segment[] = [];
  /** Its place in the order in which a warp's diverged paths are run. */
  rank = 0;
  /** For the head of a loop: the place of lanes that come back to it, which is after all of the loop. */
  loopRank = 0;
  slotCount = 0;
  emissions: Emission[] = [];
  /** A loop that the card's compiler would unroll has further schedules, for so many turns at a time. Longest first. */
  unrolled: { turns: number; emissions: Emission[] }[] = [];
  /** The static index of its barrier, which is recorded once for a warp however many paths arrive. */
  barrierIndex = -1;

  get control(): Control | undefined {
    return this.steps[this.steps.length - 1]?.control;
  }

  /** None after a jump, a return or an exit that every lane takes. */
  get successors(): Segment[] {
    const { control, next, targets } = this;
    const leaves = control && control.kind !== 'call' && control.kind !== 'barrier';
    return leaves && this.steps[this.steps.length - 1].guardWord < 0 ? targets : [...targets, next];
  }
}

export interface Routine {
  name: string;
  /** In order of rank, so the entry is first. */
  segments: Segment[];
  frameBytes: number;
  parameters: Place[];
  results: Place[];
  /** Its part of the register file, which a recursive call saves. */
  registerRanges: { offset: number; stride: number }[];
}

export interface SharedVariable {
  name: string;
  start: number;
  /** 0 for dynamic shared memory. */
  sizeBytes: number;
}

export interface Program {
  kernel: Routine;
  routines: Map<string, Routine>;
  registerFile: RegisterFile;
  sharedVariables: SharedVariable[];
  /** Where dynamic shared memory starts. */
  staticSharedEnd: number;
  stackBytes: number;
}
