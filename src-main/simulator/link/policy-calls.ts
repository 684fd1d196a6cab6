/** The chip's calls to the policies of plug-ins, in the terms of `src-shared/plugin.ts`. */
import type {
  AccessKind,
  AddressMapping,
  BypassPolicy,
  Prefetcher,
  ReadyWarps,
  ReplacementPolicy,
  WarpScheduler,
  WarpView,
} from '../../../src-shared/plugin';
import { Access, Pipe, WARP_FIELDS, WarpField } from '../codes';
import type { Gpu } from '../config/parameters';
import type { Policies, PolicyKey } from '../policies/policies';
import type { Handle, PolicyCalls } from './chip-link';
import type { ChipMemory } from './chip-memory';

/** The chip calls only the methods of an instance's own kind. */
type AnyPolicy = ReplacementPolicy & BypassPolicy & Prefetcher & AddressMapping & WarpScheduler;

class Instance {
  readonly access = { address: 0, kind: 'load' as AccessKind, pc: 0, sm: 0, block: 0, warp: 0, cycle: 0 };
  private readonly prefetches: number[] = [];
  private readonly prefetch = (address: number): void => void (address >= 0 && this.prefetches.push(address));

  constructor(readonly policy: AnyPolicy) {}

  observe(hit: boolean): number {
    this.prefetches.length = 0;
    this.policy.observe(this.access, hit, this.prefetch);
    return this.prefetches.length;
  }

  prefetchAddress(position: number): number {
    return this.prefetches[position];
  }
}

export function policyCalls(gpu: Gpu, policies: Policies, memory: ChipMemory): PolicyCalls {
  const instances: Instance[] = [];

  function warpAt(warps: Handle<StaticArray<f64>>, position: number): WarpView {
    const field = (which: WarpField): number => memory.number(warps, position * WARP_FIELDS + which);
    const pipe: Pipe = field(WarpField.pipe);
    return {
      slot: field(WarpField.slot),
      block: field(WarpField.block),
      warp: field(WarpField.warp),
      pc: field(WarpField.pc),
      accessesGlobalMemory: pipe === Pipe.global,
    };
  }

  return {
    isChosen: (key, policy) => gpu[memory.text(key) as PolicyKey] === memory.text(policy),
    makePolicy: (key, slots) =>
      instances.push(new Instance(policies.make(memory.text(key) as PolicyKey, slots) as AnyPolicy)) - 1,
    showAccess: (id, address, kind, pc, sm, block, warp, cycle) => {
      const { access } = instances[id];
      access.address = address;
      access.kind = Access[kind] as AccessKind;
      access.pc = pc;
      access.sm = sm;
      access.block = block;
      access.warp = warp;
      access.cycle = cycle;
    },
    inserted: (id, slot) => instances[id].policy.inserted(slot, instances[id].access),
    used: (id, slot) => instances[id].policy.used(slot, instances[id].access),
    victim: (id, first, ways) => instances[id].policy.victim(first, ways, instances[id].access),
    bypasses: (id) => Boolean(instances[id].policy.bypasses(instances[id].access)),
    observe: (id, hit) => instances[id].observe(hit !== 0),
    prefetchAddress: (id, position) => instances[id].prefetchAddress(position),
    targetOf: (id, piece, count) => instances[id].policy.targetOf(piece, count),
    isGreedy: (id) => instances[id].policy.greedy,
    watchesIssues: (id) => instances[id].policy.issued !== undefined,
    pick: (id, warps, count, afterLast, cycle) => {
      const ready: ReadyWarps = { count, cycle, at: (position) => warpAt(warps, position), afterLast: () => afterLast };
      return instances[id].policy.pick(ready);
    },
    issued: (id, warp, cycle) => instances[id].policy.issued?.(warpAt(warp, 0), cycle),
  };
}
