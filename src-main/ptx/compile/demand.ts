/**
 * What a launch has to compute. A value matters if it can reach an address, a branch, a guard, a fault or an
 * allocation that somebody will read. Shared memory counts as one value, and so does local memory.
 */
import { entryOf } from '../../../src-shared/collections';
import { ADDRESS_BASE, GLOBAL_END } from '../machine/addresses';
import type { Allocation } from '../machine/memory';
import type { Effect, Program, Step } from '../program/model';
import type { ModuleImage } from '../program/module-image';
import { type Input, registerOf, type Touch, type VirtualRegister } from '../program/operands';
import { type Origins, PointerOrigins, type Reach, UNKNOWN } from './origins';

/** The allocations whose contents matter. Undefined stands for all. */
export type Wanted = ReadonlySet<Allocation> | undefined;

/** The part of a program whose results are wanted. */
export interface Slice {
  effects: Set<Effect>;
  registers: Set<VirtualRegister>;
  /** The global memory that it reads. */
  reads: Set<Origins>;
}

export function guardOf({ guardWord }: Step, { registers }: Program): VirtualRegister | undefined {
  return registers.get(guardWord);
}

export class Demand {
  private readonly origins: PointerOrigins;
  private readonly reaches = new Map<Touch, Reach>();
  private readonly definitions = new Map<VirtualRegister, Effect[]>();
  private readonly writers = new Map<Origins | 'shared' | 'local', Effect[]>();
  private readonly written: Origins[];
  private readonly slices = new Map<string, Slice>();

  constructor(
    private readonly program: Program,
    private readonly image: ModuleImage,
  ) {
    this.origins = new PointerOrigins(program, image.module.addressBytes);
    for (const { effect } of program.segments.flatMap(({ steps }) => steps)) {
      for (const register of effect.outputs) entryOf(this.definitions, register, () => []).push(effect);
      for (const touch of effect.touches) {
        const reach = this.origins.reachOf(touch);
        this.reaches.set(touch, reach);
        const places = [reach.shared && ('shared' as const), reach.local && ('local' as const), reach.global];
        for (const place of touch.writes ? places : []) if (place) entryOf(this.writers, place, () => []).push(effect);
      }
    }
    this.written = [...this.writers.keys()].filter((place) => typeof place === 'bigint');
  }

  /** What matters even where nobody reads any result. */
  get steering(): Slice {
    return this.sliceFor([]);
  }

  /** From what matters after a launch to what it computes, and to what matters before it. */
  of(parameters: Uint8Array, after: Wanted): { slice: Slice; before: Wanted } {
    for (let wanted = after; wanted;) {
      const known = wanted;
      const isWanted = (origins: Origins): boolean =>
        this.allocationsOf(origins, parameters)?.some((allocation) => known.has(allocation)) ?? known.size > 0;
      const slice = this.sliceFor(this.written.filter(isWanted));
      const read = [...slice.reads].map((origins) => this.allocationsOf(origins, parameters));
      if (read.includes(undefined)) break;
      const more = read.flatMap((allocations) => allocations ?? []).filter((allocation) => !known.has(allocation));
      if (more.length === 0) return { slice, before: wanted };
      wanted = new Set([...wanted, ...more]);
    }
    return { slice: this.sliceFor(this.written), before: undefined };
  }

  /** What a slice reads, if it writes no global memory. Each block then does the same, whatever others have done. */
  independentInputs({ effects, reads }: Slice, parameters: Uint8Array): Allocation[] | undefined {
    const writesGlobal = (touch: Touch): boolean => touch.writes && this.reaches.get(touch)?.global !== undefined;
    if (this.image.device.hasHeap || [...effects].some(({ touches }) => touches.some(writesGlobal))) return undefined;
    const read = [...reads].map((origins) => this.allocationsOf(origins, parameters));
    return read.includes(undefined) ? undefined : [...new Set(read.flatMap((allocations) => allocations ?? []))];
  }

  /** Undefined where it may be any. A parameter that is no pointer adds none. */
  private allocationsOf(origins: Origins, parameters: Uint8Array): Allocation[] | undefined {
    if (origins === UNKNOWN) return undefined;
    const { variables, device, module } = this.image;
    const bytes = new DataView(parameters.buffer, parameters.byteOffset, parameters.length);
    const roots = this.origins.rootsOf(origins);
    const allocations = roots.flatMap((root) => {
      if (root.kind !== 'parameter') return variables.get(root.variable) ?? [];
      const index =
        module.addressBytes === 4
          ? bytes.getUint32(root.offset, true)
          : Number(bytes.getBigUint64(root.offset, true)) - ADDRESS_BASE;
      return (index >= 0 && index < GLOBAL_END && device.memory.nearest(index)) || [];
    });
    return allocations.length > 0 || roots.some(({ kind }) => kind === 'parameter-address') ? allocations : undefined;
  }

  private sliceFor(written: Origins[]): Slice {
    return entryOf(this.slices, written.join(), () => this.cut(written));
  }

  private cut(written: Origins[]): Slice {
    const slice: Slice = { effects: new Set(), registers: new Set(), reads: new Set() };
    const places = new Set<Origins | 'shared' | 'local'>();
    const wantPlace = (place: Origins | 'shared' | 'local'): void => {
      if (!places.has(place)) for (const effect of this.writers.get(place) ?? []) slice.effects.add(effect);
      places.add(place);
    };
    const wantRegister = (register: VirtualRegister | undefined): void => {
      if (!register || slice.registers.has(register)) return;
      slice.registers.add(register);
      for (const effect of this.definitions.get(register) ?? []) slice.effects.add(effect);
    };
    const wantInput = (input: Input): void => wantRegister(registerOf(input));
    const wantRead = (touch: Touch): void => {
      const { shared, local, global } = this.reaches.get(touch) ?? {};
      if (shared) wantPlace('shared');
      if (local) wantPlace('local');
      if (global) slice.reads.add(global);
    };
    written.forEach(wantPlace);
    for (const register of this.program.registers.values()) {
      if (!register.isPinned) continue;
      wantRegister(register);
      // A call may fill it from the stack.
      wantPlace('local');
    }
    for (const step of this.program.segments.flatMap(({ steps }) => steps)) {
      const { effect } = step;
      wantRegister(guardOf(step, this.program));
      effect.steering.forEach(wantInput);
      effect.touches.filter(({ steers }) => steers).forEach(wantRead);
      if (effect.isAlwaysWanted) slice.effects.add(effect);
    }
    // The set grows as it is gone through.
    for (const effect of slice.effects) {
      effect.data.forEach(wantInput);
      effect.touches.filter(({ reads }) => reads).forEach(wantRead);
    }
    return slice;
  }
}
