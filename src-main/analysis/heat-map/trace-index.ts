/**
 * The bounded summary that makes every zoom quick. The trace is cut into pieces, each with a bookmark and the
 * addresses that it touches. A view that overlaps few pieces reads them; a wider one is drawn from an even sample.
 */
import { sum } from '../../../src-shared/collections';
import type { AddressRegion, HeatMap } from '../../../src-shared/memory-analysis';
import type { EngineContext } from '../../engine';
import { CHUNK_WORDS } from '../../trace/layout';
import type { RunTrace } from '../../trace/model';
import type { Bookmark, RequestWalker } from '../request-walker';
import { type SegmentConsumer, walkLaunches } from '../walk-launches';
import { Lanes } from './lanes';
import { AddressAxis, joinRegions, TouchedMemory } from './regions';
import { RequestSample } from './request-sample';

export interface Piece {
  start: Bookmark;
  endTime: number;
  /** Every lane's address lies in one of these. */
  extents: AddressRegion[];
  /** The effort of reading it, in words stepped through. */
  cost: number;
}

export interface TraceIndex {
  requests: number;
  axis: AddressAxis;
  launches: HeatMap['launches'];
  pieces: Piece[];
  sample: RequestSample;
}

const SAMPLED_REQUESTS = 400_000;
const SMALLEST_PIECE_WORDS = 16 * 1024;
const MOST_PIECES = 16 * 1024;
const EXTENTS_PER_PIECE = 8;
/** Fetching and decompressing a chunk takes about as long as stepping through half of one. */
const CHUNK_COST = CHUNK_WORDS / 2;

class IndexingPass implements SegmentConsumer {
  readonly touched = new TouchedMemory();
  readonly pieces: Piece[] = [];
  readonly launches: HeatMap['launches'] = [];
  private readonly lanes = new Lanes();
  /** Of the piece that is being read. */
  private start: Bookmark | undefined = undefined;
  private endTime = 0;
  private words = 0;
  private extentByInstruction: (AddressRegion | undefined)[] = [];
  private chunks = new Set<number>();
  private chunksOfLastPiece = new Set<number>();

  constructor(
    readonly sample: RequestSample,
    private readonly pieceWords: number,
  ) {}

  beginLaunch(walker: RequestWalker): void {
    this.endPiece();
    this.chunksOfLastPiece.clear();
    this.launches.push({ kernelIndex: walker.kernelIndex, time: walker.time + 1 });
  }

  readSegment(walker: RequestWalker): void {
    this.start ??= walker.bookmark();
    this.words += walker.end - walker.position;
    this.chunks.add(walker.chunkPosition);
    while (walker.nextRequest()) this.readRequest(walker);
    this.endTime = walker.time + 1;
    if (this.words >= this.pieceWords) this.endPiece();
  }

  endPiece(): void {
    const { start, endTime } = this;
    if (start && endTime > start.time) {
      const extents = this.extentByInstruction.filter((extent) => extent !== undefined);
      const newChunks = [...this.chunks].filter((chunk) => !this.chunksOfLastPiece.has(chunk)).length;
      const cost = this.words + newChunks * CHUNK_COST;
      this.pieces.push({ start, endTime, extents: joinRegions(extents, EXTENTS_PER_PIECE, 0), cost });
    }
    this.start = undefined;
    this.words = 0;
    this.extentByInstruction = [];
    this.chunksOfLastPiece = this.chunks;
    this.chunks = new Set();
  }

  private readRequest(walker: RequestWalker): void {
    const { lanes, touched } = this;
    lanes.read(walker);
    const { lowest, highest } = lanes;
    const extent = (this.extentByInstruction[walker.index] ??= { start: lowest, end: highest + 1 });
    if (lowest < extent.start) extent.start = lowest;
    if (highest >= extent.end) extent.end = highest + 1;
    if (highest - lowest <= touched.granuleBytes) {
      touched.add(lowest);
      touched.add(highest);
    } else {
      const addresses = lanes.addresses(walker);
      for (let i = 0; i < lanes.count; i++) touched.add(addresses[i]);
    }
    if (this.sample.wants(walker.time)) this.sample.add(walker);
  }
}

export function indexTrace(
  trace: RunTrace,
  launches: number[],
  context: EngineContext,
  sampledRequests: number = SAMPLED_REQUESTS,
): TraceIndex {
  // A launch's first chunks, its data and its index page, may be all but empty.
  const fullChunks = sum(launches, (index) => Math.max(0, trace.kernels[index].chunks.length - 2));
  const pieceWords = Math.max(SMALLEST_PIECE_WORDS, (fullChunks * CHUNK_WORDS) / MOST_PIECES);
  const pass = new IndexingPass(new RequestSample(sampledRequests), pieceWords);
  const requests = walkLaunches(trace, launches, context, 'Indexing accesses', pass);
  pass.endPiece();
  const { pieces, sample } = pass;
  return { requests, axis: new AddressAxis(pass.touched.regions()), launches: pass.launches, pieces, sample };
}
