import type { Dim3 } from '../../../src-shared/kernel';
import type { RunTrace } from '../../trace/model';
import { RecordCursor } from '../../trace/record-cursor';
import { WordBuffer } from '../../trace/word-buffer';
import { scatter } from '../hash';

/** A request as a walker or a sample presents it. */
export interface TimedRequest extends RecordCursor {
  time: number;
  readonly kernelIndex: number;
  readonly block: Dim3;
  readonly warp: number;
}

/** An entry is: timeLow timeHigh kernel length, x y z warp, index mask form 0, then the packed addresses. */
const HEAD_WORDS = 12;
const LENGTH_AT = 3;
const WORD = 2 ** 32;

/**
 * The one request that is left of its stretch of 2 ** `halvings`. Each halving keeps one of every two neighbours in time,
 * picked by hash: every stretch of time keeps its share, and a loop's period cannot line up with the sample's.
 */
function survivorOf(stretch: number, halvings: number): number {
  let position = stretch;
  for (let round = halvings - 1; round >= 0; round--) position = (position << 1) | ((scatter(position) >>> round) & 1);
  return position;
}

/** Holds every request that it is offered, in order, until they are too many; from then on an even share of them. */
export class RequestSample {
  private readonly entries = new WordBuffer(1024);
  private count = 0;
  /** Of the stretch that was last asked about. */
  private survivor: number;

  constructor(
    private readonly capacity: number,
    public halvings: number = 0,
  ) {
    this.survivor = survivorOf(0, halvings);
  }

  /** Spares the caller its own tests for a request that would not be kept. */
  wants(time: number): boolean {
    const { halvings } = this;
    if ((time ^ this.survivor) >>> halvings !== 0) this.survivor = survivorOf(time >>> halvings, halvings);
    return (time | 0) === (this.survivor | 0);
  }

  /** The request must be one that the sample `wants`. */
  add(request: TimedRequest): void {
    const { entries } = this;
    const addressWords = request.position - request.addressAt;
    const [x, y, z] = request.block;
    entries.push4(request.time | 0, Math.floor(request.time / WORD), request.kernelIndex, HEAD_WORDS + addressWords);
    entries.push4(x, y, z, request.warp);
    entries.push4(request.index, request.mask, request.addressForm, 0);
    entries.append(request.words, request.addressAt, addressWords);
    this.count++;
    while (this.count > this.capacity) this.halve();
  }

  cursor(trace: RunTrace): SampleCursor {
    return new SampleCursor(trace, this.entries.contents());
  }

  private halve(): void {
    const { words, length } = this.entries;
    this.survivor = survivorOf(0, ++this.halvings);
    this.count = this.entries.length = 0;
    for (let at = 0, end: number; at < length; at = end) {
      end = at + words[at + LENGTH_AT];
      if (!this.wants(words[at])) continue;
      this.entries.append(words, at, end - at);
      this.count++;
    }
  }
}

export class SampleCursor extends RecordCursor implements TimedRequest {
  time = 0;
  kernelIndex = -1;

  constructor(
    private readonly trace: RunTrace,
    words: Int32Array,
  ) {
    super();
    this.words = words;
  }

  get block(): Dim3 {
    const at = this.addressAt - HEAD_WORDS;
    return [this.words[at + 4], this.words[at + 5], this.words[at + 6]];
  }

  get warp(): number {
    return this.words[this.addressAt - HEAD_WORDS + 7];
  }

  next(): boolean {
    const { words, position: at } = this;
    if (at === words.length) return false;
    this.time = words[at + 1] * WORD + (words[at] >>> 0);
    this.kernelIndex = words[at + 2];
    this.patterns = this.trace.kernels[this.kernelIndex].patterns;
    this.index = words[at + 8];
    this.mask = words[at + 9];
    this.addressForm = words[at + 10];
    this.addressAt = at + HEAD_WORDS;
    this.position = at + words[at + LENGTH_AT];
    return true;
  }
}
