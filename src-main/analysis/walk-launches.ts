import { sum } from '../../src-shared/collections';
import type { EngineContext } from '../engine';
import type { RunTrace } from '../trace/model';
import { RequestWalker } from './request-walker';

/** What one pass over a trace feeds. */
export interface SegmentConsumer {
  beginLaunch(walker: RequestWalker): void;
  /** Must read the segment to its end. */
  readSegment(walker: RequestWalker): void;
}

/** Walks the launches from start to end, reporting progress, and returns the number of requests. */
export function walkLaunches(
  trace: RunTrace,
  launches: number[],
  context: EngineContext,
  step: string,
  consumer: SegmentConsumer,
): number {
  const totalChunks = sum(launches, (index) => trace.kernels[index].chunks.length);
  let chunksDone = 0;
  let requests = 0;
  for (const kernelIndex of launches) {
    const walker = new RequestWalker(trace, context.chunks, kernelIndex, requests);
    consumer.beginLaunch(walker);
    for (let furthestChunk = -1; walker.nextSegment(); consumer.readSegment(walker)) {
      if (walker.chunkPosition <= furthestChunk) continue;
      furthestChunk = walker.chunkPosition;
      context.progress({ fraction: (chunksDone + furthestChunk) / totalChunks, step });
    }
    requests = walker.time + 1;
    chunksDone += trace.kernels[kernelIndex].chunks.length;
  }
  return requests;
}
