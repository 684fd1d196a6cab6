import { sum } from '../../../src-shared/collections';
import type { AddressRegion, Span } from '../../../src-shared/memory-analysis';
import type { ChunkStore } from '../../trace/chunks';
import type { RunTrace } from '../../trace/model';
import { RequestWalker } from '../request-walker';
import { Lanes } from './lanes';
import { RequestSample, type TimedRequest } from './request-sample';
import type { Piece, TraceIndex } from './trace-index';

/** What one view may cost. Together these keep it well under 200 ms. */
export interface ViewBudget {
  words: number;
  requests: number;
}

export const VIEW_BUDGET: ViewBudget = { words: 3_500_000, requests: 80_000 };
/** The narrowest view can straddle two pieces, and must be exact whatever they cost. */
const PIECES_ALWAYS_READ = 2;

function readPieces(trace: RunTrace, store: ChunkStore, pieces: Piece[], offer: (request: TimedRequest) => void): void {
  let walker: RequestWalker | undefined;
  for (const { start, endTime } of pieces) {
    if (walker?.kernelIndex !== start.kernelIndex) walker = new RequestWalker(trace, store, start.kernelIndex, 0);
    walker.seek(start);
    while (walker.time + 1 < endTime && walker.nextSegment()) while (walker.nextRequest()) offer(walker);
  }
}

/** The requests that reach into a view: all of them if the budget allows, and otherwise an even sample. */
export function gatherRequests(
  trace: RunTrace,
  store: ChunkStore,
  index: TraceIndex,
  [from, to]: Span,
  { start, end }: AddressRegion,
  budget: ViewBudget,
): RequestSample {
  const pieces = index.pieces.filter(
    (piece) =>
      piece.start.time < to &&
      piece.endTime > from &&
      piece.extents.some((extent) => extent.start < end && extent.end > start),
  );
  const isAffordable = pieces.length <= PIECES_ALWAYS_READ || sum(pieces, (piece) => piece.cost) <= budget.words;
  const readsTrace = isAffordable && index.sample.halvings > 0;
  const gathered = new RequestSample(budget.requests, readsTrace ? 0 : index.sample.halvings);
  const lanes = new Lanes();
  const offer = (request: TimedRequest): void => {
    if (request.time < from || request.time >= to || !gathered.wants(request.time)) return;
    lanes.read(request);
    if (lanes.lowest < end && lanes.highest >= start) gathered.add(request);
  };
  if (readsTrace) readPieces(trace, store, pieces, offer);
  else for (const cursor = index.sample.cursor(trace); cursor.next();) offer(cursor);
  return gathered;
}
