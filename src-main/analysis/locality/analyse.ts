import { entryOf, sum, topBy } from '../../../src-shared/collections';
import { JobCancelled } from '../../../src-shared/job-requests';
import type { MemoryAnalysis } from '../../../src-shared/memory-analysis';
import type { EngineContext } from '../../engine';
import { Coalescer } from '../../trace/coalescer';
import type { RunTrace } from '../../trace/model';
import type { RequestWalker } from '../request-walker';
import { type SegmentConsumer, walkLaunches } from '../walk-launches';
import { ReuseTracker, USE_FLAGS } from './reuse';
import { laneStride, StrideCounts } from './strides';

const MOST_STRIDE_ROWS = 2000;

class LocalityPass implements SegmentConsumer {
  readonly reuse = new ReuseTracker();
  /** By kernel name and PC, so that launches of one kernel add up. */
  readonly strides = new Map<string, StrideCounts>();
  private readonly coalescer = new Coalescer();
  private stridesByIndex: StrideCounts[] = [];
  private stepByPattern: number[] = [];

  constructor(private readonly trace: RunTrace) {}

  beginLaunch(): void {
    this.coalescer.forgetPatterns();
    this.stridesByIndex = [];
    this.stepByPattern = [];
  }

  readSegment(walker: RequestWalker): void {
    const { coalescer } = this;
    while (walker.nextRequest()) {
      coalescer.coalesceGlobal(walker, walker.access.widthBytes);
      this.reuse.touch(coalescer, USE_FLAGS[walker.access.operation]);
      const counts = (this.stridesByIndex[walker.index] ??= this.countsFor(walker));
      counts.count(walker, laneStride(walker, this.stepByPattern), coalescer.sectorCount);
    }
  }

  private countsFor({ kernelIndex, index, access }: RequestWalker): StrideCounts {
    const { header, instructions } = this.trace.kernels[kernelIndex];
    const instruction = instructions[index];
    const key = `${instruction.pc} ${instruction.opcode} ${header.name}`;
    return entryOf(this.strides, key, () => new StrideCounts(kernelIndex, instruction, access.widthBytes));
  }
}

export function analyseLocality(trace: RunTrace, launches: number[], context: EngineContext): MemoryAnalysis {
  const pass = new LocalityPass(trace);
  for (const fraction of walkLaunches(trace, launches, context.chunks, pass)) {
    if (context.isCancelled()) throw new JobCancelled();
    context.progress({ fraction, step: 'Measuring reuse' });
  }
  const strides = [...pass.strides.values()].map((counts) => counts.summary());
  return {
    requests: sum(strides, (row) => row.requests),
    footprint: pass.reuse.footprint(),
    strides: topBy(strides, MOST_STRIDE_ROWS, (row) => row.sectors),
    reuse: pass.reuse.profile(),
  };
}
