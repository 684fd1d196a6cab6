/** What a resident warp does in a cycle. The reasons are Nsight Compute's, so measured and simulated runs compare. */

// prettier-ignore
export const STALL_REASONS = {
  selected: { label: 'Issuing', definition: 'The warp issued an instruction.' },
  notSelected: { label: 'Not selected', definition: 'The warp was ready, and the scheduler picked another.' },
  wait: { label: 'Fixed latency', definition: 'Waiting for the result of a fixed-latency instruction.' },
  longScoreboard: { label: 'Global memory', definition: 'Waiting for a global, local, texture or surface access.' },
  shortScoreboard: { label: 'Shared memory, MUFU', definition: 'Waiting for shared memory, a special function, a shuffle or LDC.' },
  mathPipeThrottle: { label: 'Math pipe busy', definition: 'Waiting for a busy arithmetic pipe.' },
  dispatchStall: { label: 'Dispatch', definition: 'Held by a conflict at dispatch.' },
  lgThrottle: { label: 'Global queue full', definition: 'Waiting for room in the queue of global and local accesses.' },
  mioThrottle: { label: 'Shared queue full', definition: 'Waiting for room in the queue of shared-memory and special instructions.' },
  texThrottle: { label: 'Texture queue full', definition: 'Waiting for room in the texture queue.' },
  barrier: { label: 'Barrier', definition: 'Waiting for the rest of the block at a barrier.' },
  membar: { label: 'Memory fence', definition: 'Waiting for a memory fence.' },
  drain: { label: 'Drain', definition: 'Exited, and waiting for its memory instructions to leave the SM.' },
  noInstruction: { label: 'Instruction fetch', definition: 'Waiting for an instruction to be fetched.' },
  branchResolving: { label: 'Branch', definition: 'Waiting for a branch target.' },
  imcMiss: { label: 'Constant miss', definition: 'Waiting for a constant operand that missed its cache.' },
  gmma: { label: 'Warpgroup MMA', definition: 'Waiting for a warpgroup matrix product.' },
  sleeping: { label: 'Sleeping', definition: 'Asleep, or waiting on an mbarrier.' },
  misc: { label: 'Other', definition: 'Any other reason.' },
};

export type StallReason = keyof typeof STALL_REASONS;

/** Warp-cycles by reason. They add up to the cycles that warps were resident. */
export type StallCycles = Partial<Record<StallReason, number>>;

export const STALL_REASON_KEYS = Object.keys(STALL_REASONS) as StallReason[];
