/** Runs an application's launches through the model. */
import { sum } from '../../../src-shared/collections';
import type { EngineContext } from '../../engine';
import type { Gpu } from '../../simulator/config/parameters';
import { GpuModel, type KernelTiming } from '../../simulator/gpu-model';
import { rehearse } from '../../simulator/rehearsal';
import { KernelReader } from '../../trace/kernel-reader';
import type { HostCopy } from '../../trace/model';
import type { TracedRun } from './input';

/** Launches in order, each after the host copies that came before it. */
export class Application {
  readonly timings: KernelTiming[] = [];
  private readonly model: GpuModel;
  private copied = 0;

  constructor(gpu: Gpu) {
    rehearse(gpu);
    this.model = new GpuModel(gpu);
  }

  launch(reader: KernelReader, copies: HostCopy[], report: (issued: number) => void): void {
    while (copies[this.copied]?.beforeKernel <= this.timings.length) this.model.copyFromHost(copies[this.copied++]);
    this.timings.push(this.model.runKernel(reader, report));
  }
}

export function timeRun({ kernels, trace }: TracedRun, gpu: Gpu, context: EngineContext): KernelTiming[] {
  const application = new Application(gpu);
  const total = Math.max(
    1,
    sum(kernels, ({ metrics }) => metrics.warpInstructions),
  );
  let done = 0;
  for (const [index, { displayName, metrics }] of kernels.entries()) {
    application.launch(new KernelReader(trace.kernels[index], context.chunks), trace.copies, (issued) =>
      context.progress({ fraction: (done + issued) / total, step: `Simulating ${displayName}` }),
    );
    done += metrics.warpInstructions ?? 0;
  }
  return application.timings;
}

/** A context whose progress covers only a part of the whole job's. */
export function within(context: EngineContext, from: number, until: number): EngineContext {
  return {
    chunks: context.chunks,
    isCancelled: () => context.isCancelled(),
    progress: (progress) =>
      context.progress({ ...progress, fraction: from + (until - from) * (progress.fraction ?? 0) }),
  };
}
