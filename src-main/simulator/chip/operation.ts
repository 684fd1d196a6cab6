import type { Sharing } from '../../trace/shared-banks';
import { type Access, Kind, NO_LINE, type Origin, type Pipe, type Space, type Stall, STALL_COUNT } from '../codes';
import { decoded, decodedItem, operationCounted } from './host';

function decodedList(field: string): StaticArray<i32> {
  const list = new StaticArray<i32>(decoded(field));
  for (let i = 0; i < list.length; i++) list[i] = decodedItem(field, i);
  return list;
}

/** The chip's copy of a decoded instruction. `decode/operation.ts` says what the fields mean. Those in most use come first. */
export class Operation {
  readonly kind: Kind = decoded('kind');
  readonly pipe: Pipe = decoded('pipe');
  readonly interval: i32 = decoded('interval');
  readonly latency: i32 = decoded('latency');
  readonly gap: i32 = decoded('gap');
  readonly origin: Origin = decoded('origin');
  readonly throttle: Stall = decoded('throttle');
  readonly guard: i32 = decoded('guard');
  readonly bankDemand: i32 = decoded('bankDemand');
  readonly bankDemandWithReuse: i32 = decoded('bankDemandWithReuse');
  readonly codeLine: i32 = decoded('codeLine');
  readonly constantLine: i32 = decoded('constantLine');
  readonly awaits: StaticArray<i32> = decodedList('awaits');
  readonly results: StaticArray<i32> = decodedList('results');
  readonly stalls: StaticArray<f64> = new StaticArray<f64>(STALL_COUNT);
  readonly holds: StaticArray<i32> = decodedList('holds');
  readonly pc: i32 = decoded('pc');

  readonly space: Space = decoded('space');
  readonly access: Access = decoded('access');
  readonly widthBytes: i32 = decoded('widthBytes');
  readonly laneMask: i32 = decoded('laneMask');
  readonly sharing: Sharing = decoded('sharing');
  readonly bypasses: boolean = decoded('bypasses') !== 0;
  readonly prefetchesLine: boolean = decoded('prefetchesLine') !== 0;

  readonly endsPath: boolean = decoded('endsPath') !== 0;
  readonly targetCycles: i32 = decoded('targetCycles');
  readonly barrier: i32 = decoded('barrier');
  readonly barrierWarps: i32 = decoded('barrierWarps');
  readonly pendingGroups: i32 = decoded('pendingGroups');
  readonly passes: i32 = decoded('passes');
  readonly productCycles: i32 = decoded('productCycles');
  readonly closesGroup: boolean = decoded('closesGroup') !== 0;
  readonly slowsClock: boolean = decoded('slowsClock') !== 0;

  readonly followsCopies: boolean = decoded('followsCopies') !== 0;
  readonly onlyTests: boolean = decoded('onlyTests') !== 0;
  readonly phaseArrivals: i32 = decoded('phaseArrivals');
  readonly arrivals: i32 = decoded('arrivals');
  readonly expectedBytes: i32 = decoded('expectedBytes');
  readonly parity: i32 = decoded('parity');
  readonly outsideBytes: i32 = decoded('outsideBytes');
  readonly receivers: i32 = decoded('receivers');

  idleLanes: f64 = 0;
  bankPasses: f64 = 0;
  lines: f64 = 0;
  warmed: f64 = 0;

  /** `index` is its place in the kernel's static table. */
  constructor(readonly index: i32) {}

  /** Whether it uses something that the SM's sub-cores share, and so must run in order with theirs. */
  get isShared(): boolean {
    return this.kind > Kind.branch;
  }

  get hasConstantOperand(): boolean {
    return this.constantLine !== NO_LINE && this.kind !== Kind.constantLoad;
  }

  charge(reason: Stall, cycles: i32): void {
    this.stalls[reason] += cycles;
  }

  report(): void {
    operationCounted(this.index, this.stalls, this.idleLanes, this.bankPasses, this.lines, this.warmed);
  }
}
