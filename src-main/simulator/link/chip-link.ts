/** One instance of the chip's WebAssembly, and the answers to what it asks. */
import { readFileSync } from 'node:fs';
import { InputError } from '../../../src-shared/diagnostic';
import { chipPath } from '../../runtime/paths';
import type * as dispatcher from '../chip/dispatcher';
import type * as exported from '../chip/exports';
import type * as host from '../chip/host';
import type { Launch } from '../chip/launch';
import type * as plugins from '../chip/plugins';
import { STALL_COUNT } from '../codes';
import type { Gpu } from '../config/parameters';
import { Operation } from '../decode/operation';
import type { Policies } from '../policies/policies';
import type { TrafficCounts } from '../statistics/traffic';
import { TooLong } from '../too-long';
import { ChipMemory } from './chip-memory';
import { fieldOf, itemOf } from './operation-fields';
import { policyCalls } from './policy-calls';

/** The address of an object in the chip. */
export type Handle<Of> = number & { readonly of: Of };

/** A value on JavaScript's side of a call. The chip gives a boolean as 0 or 1, and takes either. */
type Lowered<Value, Flag> = Value extends number | void ? Value : Value extends boolean ? Flag : Handle<Value>;
type Crossing<Functions, Given, Returned> = {
  [Name in keyof Functions]: Functions[Name] extends (...values: infer Values) => infer Result
    ? (...values: { [At in keyof Values]: Lowered<Values[At], Given> }) => Lowered<Result, Returned>
    : never;
};

export type ChipCalls = Crossing<typeof exported, boolean, number>;
type HostCalls = Crossing<typeof host, number, boolean>;
export type PolicyCalls = Crossing<typeof plugins, number, boolean>;
export type BlockEvents = Crossing<typeof dispatcher, number, boolean>;

let compiled: WebAssembly.Module | undefined;

export class ChipLink {
  readonly calls: ChipCalls;
  readonly memory: ChipMemory;
  /** What the chip is being told of, and where what it reports goes. It begins by making an operation that does nothing. */
  private added = new Operation();
  private counted: { operations: Operation[]; traffic: Record<string, number> } = { operations: [], traffic: {} };

  constructor(gpu: Gpu, policies: Policies, blocks: BlockEvents) {
    this.memory = new ChipMemory((words) => this.calls.newInbox(words));
    const module = (compiled ??= new WebAssembly.Module(readFileSync(chipPath())));
    const imports = {
      host: this.hostCalls(),
      dispatcher: {
        supply: blocks.supply.bind(blocks),
        blockEnded: blocks.blockEnded.bind(blocks),
        barrierStuck: blocks.barrierStuck.bind(blocks),
      },
      plugins: policyCalls(gpu, policies, this.memory),
      gpu: Object.fromEntries(Object.entries(gpu).map(([key, value]) => [key, Number(value)])),
      env: { memory: this.memory.memory, abort: (message: Handle<string>) => this.abort(message) },
    };
    const { exports } = new WebAssembly.Instance(module, imports);
    this.calls = exports as unknown as ChipCalls;
    (exports.build as () => void)();
  }

  addOperation(launch: Handle<Launch>, operation: Operation, slotCount: number): void {
    this.added = operation;
    this.calls.addOperation(launch, slotCount);
  }

  /** Sets the operations' counts, and returns the launch's traffic. */
  readCounts(launch: Handle<Launch>, operations: Operation[]): TrafficCounts {
    this.counted = { operations, traffic: {} };
    this.calls.reportCounts(launch);
    return this.counted.traffic as TrafficCounts;
  }

  /** When its memory is used up, the chip traps and cannot say why. */
  explained(error: unknown): unknown {
    const { sizeBytes, mostBytes } = this.memory;
    if (!(error instanceof WebAssembly.RuntimeError) || sizeBytes < mostBytes / 2) return error;
    const limit = `${mostBytes / 2 ** 30} GB`;
    return new InputError(`this GPU's caches and resident warps need more than the timing model's limit of ${limit}`);
  }

  private hostCalls(): HostCalls {
    const { memory } = this;
    return {
      decoded: (field) => fieldOf(this.added, memory.text(field)),
      decodedItem: (field, position) => itemOf(this.added, memory.text(field), position),
      trafficCounted: (counter, count) => void (this.counted.traffic[memory.text(counter)] = count),
      operationCounted: (index, stalls, idleLanes, bankPasses, lines, warmed) => {
        const operation = this.counted.operations[index];
        operation.stalls = memory.numbers(stalls, STALL_COUNT);
        operation.idleLanes = idleLanes;
        operation.bankPasses = bankPasses;
        operation.lines = lines;
        operation.warmed = warmed;
      },
      tooLong: () => {
        throw new TooLong();
      },
    };
  }

  private abort(message: Handle<string>): never {
    throw new Error(`the timing model failed: ${this.memory.text(message)}`);
  }
}
