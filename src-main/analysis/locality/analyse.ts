import { entryOf, topBy } from '../../../src-shared/collections';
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
      this.touchSectors(USE_FLAGS[walker.access.operation]);
      const counts = (this.stridesByIndex[walker.index] ??= this.countsFor(walker));
      counts.count(walker, laneStride(walker, this.stepByPattern), coalescer.sectorCount);
    }
  }

  private touchSectors(flags: number): void {
    const { lines, sectorMasks, lineCount } = this.coalescer;
    for (let i = 0; i < lineCount; i++)
      for (let rest = sectorMasks[i]; rest !== 0; rest &= rest - 1)
        this.reuse.touch((lines[i] << 2) | (31 - Math.clz32(rest & -rest)), flags);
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
  const requests = walkLaunches(trace, launches, context, 'Measuring reuse', pass);
  const strides = [...pass.strides.values()].map((counts) => counts.summary());
  return {
    requests,
    footprint: pass.reuse.footprint(),
    strides: topBy(strides, MOST_STRIDE_ROWS, (row) => row.sectors),
    reuse: pass.reuse.profile(),
  };
}
