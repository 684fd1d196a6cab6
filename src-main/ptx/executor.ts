/** The functional GPU: memory, modules and launches. It knows nothing of timing, nor of files. */
import type { Dim3 } from '../../src-shared/kernel';
import { Execution } from './execution';
import { type GpuFacts, H100_FACTS } from './facts';
import { ADDRESS_BASE, genericAddress, SHARED_START } from './machine/addresses';
import { Device } from './machine/device';
import { type Allocation, LEAST_GAP_BYTES } from './machine/memory';
import { checkShape, LaunchRefusal, type LaunchShape } from './module/bounds';
import type { KernelCode } from './module/kernel-code';
import { link } from './module/link';
import { type LoadedKernel, LoadedModule } from './module/loaded-module';
import type { SourceFinder } from './module/source-lines';
import { ModuleImage } from './program/module-image';
import { parsePtx } from './syntax/parse';

export type { ExecutedBlock, Execution } from './execution';
export type { GpuFacts } from './facts';
export { LaunchRefusal } from './module/bounds';
export type { LoadedKernel, LoadedModule } from './module/loaded-module';

/** Of one block. A persistent kernel's block runs some tens of millions in 50 ms of a card's time. */
const DEFAULT_INSTRUCTION_LIMIT = 50_000_000;
/** A stray access within this distance of a buffer is caught, and put down to that buffer. */
const WIDE_GAP_BYTES = 2 << 20;
/** So many buffers at a time get the wide gap. */
const WIDE_GAPS = 32;

export interface PtxText {
  text: string;
  /** For messages. */
  path: string;
}

export interface LaunchRequest extends LaunchShape {
  parameters: Uint8Array;
  /** For the header alone. */
  stream?: string;
  /** What diagnoses call it, from 1. By default launches count up. */
  number?: number;
  instructionLimit?: number;
  /**
   * An address in each allocation whose contents will matter afterwards. Then only those are computed, and what steers
   * the kernel; any other allocation that it writes is left with values that mean nothing. Absent for all.
   */
  results?: ReadonlySet<number>;
}

export interface DeviceAllocation {
  name: string;
  address: number;
  sizeBytes: number;
}

export class Executor {
  private readonly device: Device;
  private readonly buffers = new Map<number, Allocation>();
  private launchCount = 0;

  constructor(
    facts: Partial<GpuFacts> = {},
    private readonly demangle: (name: string) => string = String,
  ) {
    this.device = new Device({ ...H100_FACTS, ...facts });
  }

  /** May be set before they are first needed. */
  get limits(): { heapBytes: number; stackBytes: number } {
    return this.device.limits;
  }

  /** Several texts are linked. Throws `InputError` for one that is no PTX. */
  loadModule(texts: PtxText[], findSource: SourceFinder = () => undefined): LoadedModule {
    const module = link(texts.map(({ text, path }) => parsePtx(text, path)));
    return new LoadedModule(new ModuleImage(module, this.device), this.demangle, findSource);
  }

  unloadModule({ image }: LoadedModule): void {
    image.unload();
  }

  /**
   * Gives the address of so many zeros, or undefined when there is no room. A diagnosis calls them by `name`, such as
   * `buffer a`, and counts in elements.
   */
  allocate(name: string, sizeBytes: number, { elementBytes = 1, alignBytes = 256 } = {}): number | undefined {
    const gapBytes = this.buffers.size < WIDE_GAPS ? WIDE_GAP_BYTES : LEAST_GAP_BYTES;
    const allocation = this.device.memory.allocate(name, sizeBytes, { elementBytes, gapBytes, alignBytes });
    if (allocation) this.buffers.set(genericAddress(allocation.start), allocation);
    return allocation && genericAddress(allocation.start);
  }

  /** False if the address is not one that `allocate` gave. */
  free(address: number): boolean {
    const allocation = this.buffers.get(address);
    if (allocation) this.device.memory.free(allocation);
    return this.buffers.delete(address);
  }

  get freeBytes(): number {
    return this.device.memory.freeBytes;
  }

  /** The buffer or variable that holds the address. */
  allocationAt(address: number): DeviceAllocation | undefined {
    const index = address - ADDRESS_BASE;
    const { name = '', start = -1, end = -1 } = this.device.memory.nearest(index) ?? {};
    const isWithin = index >= 0 && (index === start || (index > start && index < end));
    return isWithin ? { name, address: genericAddress(start), sizeBytes: end - start } : undefined;
  }

  /** A view of memory that `allocationAt` has shown to be there. Any later call that allocates or runs may void it. */
  bytes(address: number, length: number): Uint8Array {
    const start = address - ADDRESS_BASE;
    return this.device.memory.global.u8.subarray(start, start + length);
  }

  /** Compiles the kernel. Throws `LaunchRefusal` as a card would refuse, and `InputError` for code that cannot be run. */
  check(kernel: LoadedKernel, request: LaunchRequest): { code: KernelCode; cluster: Dim3 } {
    const cluster = checkShape(request, kernel.syntax);
    const code = kernel.codeFor(request);
    const needed = code.program.staticSharedEnd - SHARED_START + (request.dynamicSharedBytes ?? 0);
    const limit = this.device.facts.sharedBytesPerBlock;
    if (needed > limit)
      throw new LaunchRefusal(
        'sharedBytes',
        `with the kernel's own, a block needs ${needed} bytes; the limit is ${limit}`,
      );
    if (request.parameters.length !== kernel.parameterBytes)
      throw new LaunchRefusal(
        'args',
        `the kernel takes ${kernel.parameterBytes} bytes, not ${request.parameters.length}`,
      );
    return { code, cluster };
  }

  /** The allocations whose contents matter before a launch, given its `results`, in the same form. Undefined for all. */
  inputsOf(kernel: LoadedKernel, request: LaunchRequest): ReadonlySet<number> | undefined {
    const { before } = this.check(kernel, request).code.demand.of(request.parameters, this.wanted(request));
    return before && new Set([...before].map(({ start }) => genericAddress(start)));
  }

  /** All that steers a launch, provided that it computes nothing that is wanted. Its blocks are then independent. */
  independentInputsOf(kernel: LoadedKernel, request: LaunchRequest): DeviceAllocation[] | undefined {
    const { demand } = this.check(kernel, request).code;
    const { slice } = demand.of(request.parameters, this.wanted(request));
    return demand
      .independentInputs(slice, request.parameters)
      ?.map(({ name, start, end }) => ({ name, address: genericAddress(start), sizeBytes: end - start }));
  }

  /** Runs nothing yet. Throws as `check` does. */
  launch(kernel: LoadedKernel, request: LaunchRequest): Execution {
    const { code, cluster } = this.check(kernel, request);
    const { grid, block, parameters, dynamicSharedBytes = 0, stream = '0' } = request;
    const { number = ++this.launchCount, instructionLimit = DEFAULT_INSTRUCTION_LIMIT } = request;
    const { slice } = code.demand.of(parameters, this.wanted(request));
    const settings = { number, grid, block, cluster, dynamicSharedBytes, parameters, instructionLimit };
    return new Execution(kernel, code, code.machineCodeFor(slice, block), settings, stream);
  }

  private wanted({ results }: LaunchRequest): Set<Allocation> | undefined {
    return (
      results && new Set([...results].flatMap((address) => this.device.memory.nearest(address - ADDRESS_BASE) ?? []))
    );
  }
}
