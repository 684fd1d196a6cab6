import { maxBy } from '../../../src-shared/collections';
import type { AccessPattern, PcStrides } from '../../../src-shared/memory-analysis';
import { joinAddress } from '../../trace/bits';
import { ADDRESS_PATTERN, ADDRESS_STRIDED } from '../../trace/layout';
import type { StaticInstruction } from '../../trace/model';
import type { RequestWalker } from '../request-walker';

/** Boyer and Moore's majority vote. */
class Vote {
  candidate = NaN;
  /** Votes for the candidate since it took the lead. */
  support = 0;
  votes = 0;
  private lead = 0;

  cast(value: number): void {
    this.votes++;
    if (this.lead === 0 && value !== this.candidate) {
      this.candidate = value;
      this.support = 0;
    }
    if (value !== this.candidate) return void this.lead--;
    this.lead++;
    this.support++;
  }
}

const addresses = new Float64Array(32);

/** The step that more than half of the neighbouring lanes take; NaN if there is none. */
function commonStep(walker: RequestWalker): number {
  const count = walker.addresses(addresses);
  const vote = new Vote();
  for (let i = 1; i < count; i++) vote.cast(addresses[i] - addresses[i - 1]);
  let agreeing = 0;
  for (let i = 1; i < count; i++) if (addresses[i] - addresses[i - 1] === vote.candidate) agreeing++;
  return agreeing * 2 > vote.votes ? vote.candidate : NaN;
}

/** The lane stride of the current request, or NaN. `stepByPattern` remembers answers within one launch. */
export function laneStride(walker: RequestWalker, stepByPattern: number[]): number {
  const shape = walker.words[walker.addressAt + 2];
  if (walker.addressForm === ADDRESS_STRIDED) return shape;
  return walker.addressForm === ADDRESS_PATTERN ? (stepByPattern[shape] ??= commonStep(walker)) : commonStep(walker);
}

const PATTERNS: AccessPattern[] = ['single', 'broadcast', 'contiguous', 'strided', 'irregular'];
const [SINGLE, BROADCAST, CONTIGUOUS, STRIDED, IRREGULAR] = PATTERNS.keys();

/** How one instruction steps through memory, from lane to lane and from one execution to the next. */
export class StrideCounts {
  private requests = 0;
  private sectors = 0;
  private readonly requestsByPattern = PATTERNS.map(() => 0);
  private readonly laneStrides = PATTERNS.map(() => new Vote());
  private readonly loopStride = new Vote();
  private lastLaunch = -1;
  private lastWarp = -1;
  private lastAddress = 0;

  constructor(
    private readonly kernelIndex: number,
    private readonly instruction: StaticInstruction,
    private readonly widthBytes: number,
  ) {}

  count(walker: RequestWalker, stride: number, sectors: number): void {
    this.requests++;
    this.sectors += sectors;
    const pattern = (walker.mask & (walker.mask - 1)) === 0 ? SINGLE : this.patternOf(stride);
    this.requestsByPattern[pattern]++;
    this.laneStrides[pattern].cast(stride);
    const address = joinAddress(walker.words[walker.addressAt], walker.words[walker.addressAt + 1]);
    if (walker.kernelIndex === this.lastLaunch && walker.warpSerial === this.lastWarp)
      this.loopStride.cast(address - this.lastAddress);
    this.lastLaunch = walker.kernelIndex;
    this.lastWarp = walker.warpSerial;
    this.lastAddress = address;
  }

  summary(): PcStrides {
    const { kernelIndex, instruction, widthBytes, requests, sectors, requestsByPattern, loopStride } = this;
    const pattern = maxBy(PATTERNS.keys(), (index) => requestsByPattern[index]) ?? IRREGULAR;
    return {
      kernelIndex,
      pc: instruction.pc,
      opcode: instruction.opcode,
      widthBytes,
      requests,
      sectors,
      pattern: PATTERNS[pattern],
      patternShare: requestsByPattern[pattern] / requests,
      laneStrideBytes: pattern === SINGLE || pattern === IRREGULAR ? null : this.laneStrides[pattern].candidate,
      loopStrideBytes: loopStride.support * 2 > loopStride.votes ? loopStride.candidate : null,
    };
  }

  private patternOf(stride: number): number {
    if (Number.isNaN(stride)) return IRREGULAR;
    return stride === 0 ? BROADCAST : Math.abs(stride) <= this.widthBytes ? CONTIGUOUS : STRIDED;
  }
}
