/** The numbers that decoding and the chip have in common. */

/** A sub-core's issue ports. */
export enum Pipe {
  none,
  fp32,
  multiply,
  integer,
  fp16,
  fp64,
  special,
  tensor,
  uniform,
  constant,
  branch,
  /** The queue of shared-memory instructions and shuffles. */
  shared,
  /** The queue of global, local and texture instructions. */
  global,
}
export const PIPE_COUNT = Pipe.global + 1;

/** Where the value in a register comes from. From `short` on, its latency is not fixed. */
export enum Origin {
  alu,
  fma,
  short,
  long,
}

/** What the SM does with an instruction. `arithmetic` and `branch` involve nothing outside the sub-core. */
export enum Kind {
  arithmetic,
  branch,
  constantLoad,
  memory,
  shuffle,
  asyncCopy,
  texture,
  bulkCopy,
  warpgroupProduct,
  awaitProducts,
  commitCopies,
  awaitCopies,
  barrier,
  arrive,
  initMbarrier,
  arriveAtMbarrier,
  awaitMbarrier,
  fence,
  sleep,
}

export enum Space {
  none,
  global,
  local,
  shared,
  generic,
}

export enum Access {
  load,
  store,
  atomic,
  prefetch,
  code,
  hostCopy,
}

/** The columns of an instruction's warp-cycles. `src-shared/stalls.ts` defines each. */
export enum Stall {
  selected,
  notSelected,
  wait,
  longScoreboard,
  shortScoreboard,
  mathPipeThrottle,
  dispatchStall,
  lgThrottle,
  mioThrottle,
  texThrottle,
  barrier,
  membar,
  drain,
  noInstruction,
  branchResolving,
  imcMiss,
  gmma,
  sleeping,
  misc,
}
export const STALL_COUNT = Stall.misc + 1;

/** What a launch's timeline counts. */
export enum Series {
  warpInstructions,
  warpCycles,
  l2Bytes,
  dramBytes,
}
export const SERIES_COUNT = Series.dramBytes + 1;
export const MAX_BINS = 256;

/** The words of each ready warp, in the list that a plug-in's scheduler reads. */
export enum WarpField {
  slot,
  block,
  warp,
  pc,
  pipe,
}
export const WARP_FIELDS = WarpField.pipe + 1;

export const NO_LINE = -1;
export const NO_PARITY = -1;
export const CODE_LINE_BYTES = 128;
export const CONSTANT_LINES = 1024;

/** An instruction's demand for registers is its reads from the even bank, and above those from the odd one. */
export const BANK_BITS = 2;
export const BANK_MASK = 3;
/** It books its reads within so many cycles. */
export const READ_WINDOW_CYCLES = 3;
