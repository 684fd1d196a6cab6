/**
 * What a plug-in can add to the simulated GPU. Objects that are passed to a policy are used again for the next call, so a
 * policy copies what it wants to keep.
 */
import type { Configuration } from './run';

export type AccessKind = 'load' | 'store' | 'atomic' | 'prefetch' | 'code' | 'hostCopy';

/** One warp's access to one 128-byte line. */
export interface CacheAccess {
  /** Of the line. Local memory and code have negative addresses. */
  readonly address: number;
  readonly kind: AccessKind;
  /** The byte offset of the instruction in its kernel. */
  readonly pc: number;
  readonly sm: number;
  /** The block's number in launch order, and the warp's number in its block. */
  readonly block: number;
  readonly warp: number;
  /** Cycles count from when the GPU was last idle. */
  readonly cycle: number;
}

/** Orders one cache's lines for eviction. A line lies in a slot; a set has `ways` slots, from `first` on. */
export interface ReplacementPolicy {
  inserted(slot: number, access: CacheAccess): void;
  used(slot: number, access: CacheAccess): void;
  /** Asked only of a full set. Returns one of its slots. */
  victim(first: number, ways: number, access: CacheAccess): number;
}

export interface BypassPolicy {
  /** Asked of a load whose line is absent. True fetches its data and keeps none of it. */
  bypasses(access: CacheAccess): boolean;
}

export interface Prefetcher {
  /** Sees every load. `prefetch` fetches the line of a global address into this cache, unless it is there. */
  observe(access: CacheAccess, hit: boolean, prefetch: (address: number) => void): void;
}

/** Spreads numbered pieces of memory: lines over L2's slices, pages over its partitions, and rows over DRAM's channels. */
export interface AddressMapping {
  /** From 0 to `count` - 1. A piece must always go to the same target. */
  targetOf(piece: number, count: number): number;
}

export interface WarpView {
  /** Its place on the SM, which a later warp takes over. */
  readonly slot: number;
  readonly block: number;
  readonly warp: number;
  /** Of the instruction that it issues next. */
  readonly pc: number;
  readonly accessesGlobalMemory: boolean;
}

/** The warps of a sub-core that can issue in a cycle, the oldest first. There is at least one. */
export interface ReadyWarps {
  readonly count: number;
  readonly cycle: number;
  at(position: number): WarpView;
  /** The position of the first that is younger than the warp that issued last, or `count` if none is. */
  afterLast(): number;
}

export interface WarpScheduler {
  /** Stay on the last warp for as long as it is ready, without asking `pick`. */
  readonly greedy: boolean;
  /** Returns a position. It can be asked again before that warp has issued, so state changes belong in `issued`. */
  pick(ready: ReadyWarps): number;
  issued?(warp: WarpView, cycle: number): void;
}

export interface WaitingBlock {
  readonly kernel: string;
  /** In launch order, of `blockCount`. */
  readonly number: number;
  readonly blockCount: number;
  readonly cycle: number;
  /** The SMs that have room for it, in ascending order. There is at least one. */
  readonly candidates: readonly number[];
  /** How many blocks each SM holds, of all kernels. */
  readonly residentBlocks: ArrayLike<number>;
}

export interface BlockDispatcher {
  /** Returns one of the candidates, or -1 to hold the block back until another has ended. */
  pick(block: WaitingBlock): number;
}

/** What each instance of a policy is made with. */
export interface PolicySetup {
  /** The plug-in's own parameters, by their short names. */
  readonly parameters: Readonly<Record<string, number>>;
  /** Every parameter of the GPU. */
  readonly gpu: Readonly<Configuration>;
  /** Adds to one of the plug-in's counters. */
  count(counter: string, amount?: number): void;
}

export interface CacheSetup extends PolicySetup {
  /** How many lines the cache holds at most. Slots are numbered from 0. */
  readonly slots: number;
}

/** For each kind of policy, what makes an instance. Each sub-core, L1 and partition of L2 gets its own. */
export interface PolicyMakers {
  schedulers: (setup: PolicySetup) => WarpScheduler;
  dispatchers: (setup: PolicySetup) => BlockDispatcher;
  replacements: (setup: CacheSetup) => ReplacementPolicy;
  bypasses: (setup: CacheSetup) => BypassPolicy;
  prefetchers: (setup: CacheSetup) => Prefetcher;
  mappings: (setup: PolicySetup) => AddressMapping;
}

export type PolicyKind = keyof PolicyMakers;

/** Policies by kind, and then by the name that `--set` takes. */
export type PolicyTables = { [Kind in PolicyKind]?: Record<string, PolicyMakers[Kind]> };

export interface PluginParameter {
  description: string;
  default: number;
  min: number;
  max: number;
  /** `integer` unless it is given. */
  type?: 'integer' | 'number';
}

/** The default export of a plug-in's module. Its parameters and counters are known as `<name>.<key>`. */
export interface Plugin extends PolicyTables {
  name: string;
  parameters?: Record<string, PluginParameter>;
  counters?: readonly string[];
}
