/** A plan on an executor. Every launch is checked and compiled first, so whatever is wrong is known before any runs. */
import { entryOf } from '../../../src-shared/collections';
import type { LaunchSpec } from '../../../src-shared/launch-file';
import type { ChunkStore } from '../../trace/chunks';
import type { HostCopy } from '../../trace/model';
import { type Executor, LaunchRefusal, type LaunchRequest, type LoadedKernel, type LoadedModule } from '../executor';
import { findByName } from '../module/names';
import { ArgumentPacker } from './arguments';
import { allocateBuffers, type DeviceBuffer, dumpBuffers, initialiseBuffer, storeFile } from './buffers';
import type { LaunchPlan, OpenPlan, PlannedBuffer } from './plan';

/** To be given to `Executor.launch`, each once and in order. */
export interface PlannedLaunch {
  kernel: LoadedKernel;
  request: LaunchRequest;
}

export interface LoadOptions {
  /** Holds the inputs of a stored plan. */
  chunks: ChunkStore;
  /** Whether anybody will read the buffers afterwards. If not, only what steers the kernels is computed. */
  needsResults: boolean;
}

export class LoadedPlan {
  readonly module: LoadedModule;
  readonly buffers: DeviceBuffer[];
  readonly launches: PlannedLaunch[];
  /** The buffers whose first contents can change what the kernels do. */
  private readonly steering = new Set<DeviceBuffer>();
  private readonly kernels = new Map<string, LoadedKernel>();

  private constructor(
    private readonly open: OpenPlan,
    private readonly executor: Executor,
  ) {
    const { plan, fail, findSource } = open;
    this.module = executor.loadModule([plan.ptx], findSource);
    const buffers = allocateBuffers(plan.buffers, executor, this.module, fail);
    const packer = new ArgumentPacker(fail, buffers, this.module.image.module.addressBytes);
    this.buffers = [...buffers.values()];
    this.launches = plan.launches.map((spec, at) => this.planLaunch(spec, at, packer));
  }

  /** Throws `InputError`. */
  static async load(open: OpenPlan, executor: Executor, { chunks, needsResults }: LoadOptions): Promise<LoadedPlan> {
    const loaded = new LoadedPlan(open, executor);
    const inputs = loaded.findInputs();
    for (const [at, buffer] of loaded.buffers.entries()) {
      const steers = inputs?.has(buffer.address) ?? true;
      if (steers) loaded.steering.add(buffer);
      await initialiseBuffer(buffer, executor, chunks, steers || needsResults, (reason) =>
        open.fail(['buffers', at, 'init'], reason),
      );
    }
    if (needsResults) for (const { request } of loaded.launches) request.results = undefined;
    return loaded;
  }

  /** Has the same addresses and launches as the plan when it is loaded, and nothing in its buffers. */
  static unfilled(open: OpenPlan, executor: Executor): LoadedPlan {
    return new LoadedPlan(open, executor);
  }

  /** For a run's provenance. */
  get tool(): string {
    return `PTX ${this.module.image.module.version}, executed by Warpscope`;
  }

  /** A buffer with an `init` counts as copied from the host before the first launch. */
  get copies(): HostCopy[] {
    return this.buffers
      .filter(({ init }) => init)
      .map(({ address, sizeBytes }) => ({ address, bytes: sizeBytes, beforeKernel: 0 }));
  }

  /** Writes each buffer as `<name>.bin`. */
  dump(folder: string): Promise<void> {
    return dumpBuffers(this.buffers, this.executor, folder);
  }

  /** What a stored run keeps, to run again through `reopenPlan`. The input files that steer the kernels go into chunks. */
  async recipe(chunks: ChunkStore): Promise<{ document: LaunchPlan; chunks: string[] }> {
    const buffers: PlannedBuffer[] = [];
    for (const [at, spec] of this.open.plan.buffers.entries()) {
      const buffer = this.buffers[at];
      const keys =
        spec.init?.kind === 'file' &&
        (this.steering.has(buffer) ? await storeFile(spec.init.path, buffer, chunks) : []);
      buffers.push(keys ? { ...spec, init: { kind: 'chunks', keys } } : spec);
    }
    const keys = buffers.flatMap(({ init }) => (init?.kind === 'chunks' ? init.keys : []));
    return { document: { ...this.open.plan, buffers }, chunks: [...new Set(keys)] };
  }

  /** Gives each launch, from the last to the first, the results that later ones are steered by. Undefined for all. */
  private findInputs(): ReadonlySet<number> | undefined {
    // Launches of different streams may run in any order, so there it takes rounds until nothing is added.
    const isOrdered = new Set(this.launches.map(({ request }) => request.stream)).size === 1;
    let inputs: ReadonlySet<number> | undefined = new Set();
    for (let count = -1; inputs && inputs.size > count && (count < 0 || !isOrdered);) {
      count = inputs.size;
      for (const { kernel, request } of this.launches.toReversed()) {
        request.results = inputs;
        inputs = this.executor.inputsOf(kernel, request);
      }
    }
    if (!inputs && !isOrdered) for (const { request } of this.launches) request.results = undefined;
    return inputs;
  }

  private planLaunch(spec: LaunchSpec, at: number, packer: ArgumentPacker): PlannedLaunch {
    const { module, open } = this;
    const fail = (key: string, reason: string): never => open.fail(['launches', at, key], reason);
    const kernel = entryOf(this.kernels, spec.kernel, () => {
      const refuse = (reason: string): never => fail('kernel', reason);
      return (
        module.kernel(findByName(module.kernels, spec.kernel, 'kernel', module.demangle, refuse).name) ??
        refuse('it has no code')
      );
    });
    const { grid, block, cluster, registers, sharedBytes: dynamicSharedBytes, stream = 0 } = spec;
    const parameters = packer.pack(spec.args, kernel.syntax, kernel.signature, ['launches', at, 'args']);
    const { instructionLimit } = open.plan;
    const request = {
      grid,
      block,
      cluster,
      registers,
      dynamicSharedBytes,
      parameters,
      instructionLimit,
      number: at + 1,
      stream: String(stream),
    };
    try {
      this.executor.check(kernel, request);
    } catch (error) {
      if (error instanceof LaunchRefusal) fail(error.key, error.why);
      throw error;
    }
    return { kernel, request };
  }
}
