/**
 * The bounded summary that makes every zoom quick. The trace is cut into pieces, each with a bookmark and the
 * addresses that it touches. A view that overlaps few pieces reads them; a wider one is drawn from an even sample.
 */
import { sum } from '../../../src-shared/collections';
import type { AddressRegion, HeatMap } from '../../../src-shared/memory-analysis';
import type { EngineContext } from '../../engine';
import type { ChunkStore } from '../../trace/chunks';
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
  /** Below 1, this is the index of the trace's beginning. */
  fractionRead: number;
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
  /** Of the last segment that was read. */
  endTime = 0;
  /** Of the piece that is being read. */
  private start: Bookmark | undefined = undefined;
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
    if (highest - lowest <= touched.granuleBytes) touched.addNeighbours(lowest, highest);
    else if (!touched.covers(lowest, highest)) touched.addLanes(lanes.addresses(walker), lanes.count);
    if (this.sample.wants(walker.time)) this.sample.add(walker);
  }
}

/** Builds the index in as many sittings as its caller likes. */
export class TraceIndexer {
  private readonly pass: IndexingPass;
  private readonly walk: Generator<number, void>;
  private whole?: TraceIndex;

  constructor(trace: RunTrace, launches: number[], store: ChunkStore, sampledRequests: number = SAMPLED_REQUESTS) {
    // A launch's first chunks, its data and its index page, may be all but empty.
    const fullChunks = sum(launches, (index) => Math.max(0, trace.kernels[index].chunks.length - 2));
    const pieceWords = Math.max(SMALLEST_PIECE_WORDS, (fullChunks * CHUNK_WORDS) / MOST_PIECES);
    this.pass = new IndexingPass(new RequestSample(sampledRequests), pieceWords);
    this.walk = walkLaunches(trace, launches, store, this.pass);
  }

  /** Reads on, to the end or until the time is up or the job is cancelled. After an error it must not be asked again. */
  read(context: EngineContext, withinMs: number = Infinity): TraceIndex {
    const deadlineMs = performance.now() + withinMs;
    // Leaving a for-of loop would end the walk.
    for (let step = this.walk.next(); !step.done; step = this.walk.next()) {
      if (performance.now() >= deadlineMs || context.isCancelled()) return this.soFar(step.value);
      context.progress({ fraction: step.value, step: 'Indexing accesses' });
    }
    return (this.whole ??= this.soFar(1));
  }

  private soFar(fractionRead: number): TraceIndex {
    this.pass.endPiece();
    const { endTime: requests, touched, launches, pieces, sample } = this.pass;
    return { fractionRead, requests, axis: new AddressAxis(touched.regions()), launches, pieces, sample };
  }
}
