import { sum } from '../../src-shared/collections';
import type { ChunkStore } from '../trace/chunks';
import type { RunTrace } from '../trace/model';
import { RequestWalker } from './request-walker';

/** What one pass over a trace feeds. */
export interface SegmentConsumer {
  beginLaunch(walker: RequestWalker): void;
  /** Must read the segment to its end. */
  readSegment(walker: RequestWalker): void;
}

/** Reads the segments up to the first in a later chunk. False if there is none. */
function readChunk(walker: RequestWalker, consumer: SegmentConsumer, position: number): boolean {
  do {
    consumer.readSegment(walker);
    if (!walker.nextSegment()) return false;
  } while (walker.chunkPosition <= position);
  return true;
}

/** Walks the launches from start to end. After each chunk it pauses, with the share of the work that is done. */
export function* walkLaunches(
  trace: RunTrace,
  launches: number[],
  store: ChunkStore,
  consumer: SegmentConsumer,
): Generator<number, void> {
  const totalChunks = sum(launches, (index) => trace.kernels[index].chunks.length);
  let chunksDone = 0;
  let requests = 0;
  for (const kernelIndex of launches) {
    const walker = new RequestWalker(trace, store, kernelIndex, requests);
    consumer.beginLaunch(walker);
    for (let hasMore = walker.nextSegment(); hasMore;) {
      const position = walker.chunkPosition;
      hasMore = readChunk(walker, consumer, position);
      // Always between 0 and 1, which stand for a walk that has not begun or has ended.
      yield (chunksDone + position + 1) / (totalChunks + 1);
    }
    requests = walker.time + 1;
    chunksDone += trace.kernels[kernelIndex].chunks.length;
  }
}
