import { lowestLane } from '../../trace/bits';
import { MAX_BULK_ADDRESSES } from '../../trace/layout';
import type { WarpWriter } from '../../trace/warp-writer';
import { ALL_LANES, LANES } from '../machine/lanes';
import type { BulkCopy } from '../machine/warp';

const DELTAS = new Int32Array(LANES);
const HALVES = new Int32Array(2 * MAX_BULK_ADDRESSES);

/** What an access has done, from when it runs until the schedule comes to it. */
export class NotedAccess {
  private form: 'strided' | 'lanes' | 'bulk' | 'phase' | 'failed' = 'strided';
  private readonly low = new Int32Array(LANES);
  /** Only the first is set where all lanes have the same. */
  private readonly high = new Int32Array(LANES);
  private highsDiffer = false;
  private stride = 0;
  private copies: BulkCopy[] = [];

  setAddresses(words: Int32Array, first: number, stride: number, isWide: boolean): void {
    const { low, high } = this;
    if (stride === 0) return this.setStrided(words[first], isWide ? words[first + 1] : 0, 0);
    this.form = 'lanes';
    low[0] = words[first];
    high[0] = isWide ? words[first + 1] : 0;

    for (let lane = 1; lane < LANES; lane++) low[lane] = words[first + lane * stride];
    let differences = 0;
    for (let lane = 1; isWide && lane < LANES; lane++) differences |= words[first + 2 * lane + 1] ^ high[0];
    this.highsDiffer = differences !== 0;
    for (let lane = 1; differences !== 0 && lane < LANES; lane++) high[lane] = words[first + 2 * lane + 1];
  }

  /** The stride is 0 unless all lanes take part. */
  setStrided(low: number, high: number, stride: number): void {
    this.form = 'strided';
    this.low[0] = low;
    this.high[0] = high;
    this.stride = stride;
  }

  addCopy(copy: BulkCopy): void {
    this.form = 'bulk';
    this.copies.push(copy);
  }

  setPhase(mbarrier: number, phase: number, contributions: number): void {
    this.form = 'phase';
    this.low[0] = mbarrier;
    this.low[1] = phase;
    this.low[2] = contributions;
  }

  setFailed(): void {
    this.form = 'failed';
  }

  write(writer: WarpWriter, index: number, mask: number): void {
    const { form, low, high } = this;
    if (form === 'lanes') this.writeLanes(writer, index, mask);
    else if (form === 'strided') writer.addStrided(index, mask, low[0], high[0], mask === ALL_LANES ? this.stride : 0);
    else if (form === 'phase') writer.addPhase(index, mask, low[0], low[1], low[2]);
    else if (form === 'bulk') for (const copy of this.copies.splice(0)) writeCopy(writer, index, mask & -mask, copy);
  }

  private writeLanes(writer: WarpWriter, index: number, mask: number): void {
    const { low, high } = this;
    if (this.highsDiffer) return writer.addLanes(index, mask, low, high);
    const first = low[lowestLane(mask)];
    // The differences of low words are those of the addresses as long as all lie in one half of their 4 GiB.
    let signs = 0;
    if (mask === ALL_LANES) {
      for (let lane = 1; lane < LANES; lane++) {
        DELTAS[lane - 1] = low[lane] - low[lane - 1];
        signs |= low[lane] ^ first;
      }
    } else {
      for (let rest = mask & (mask - 1), count = 0, last = first; rest !== 0; rest &= rest - 1) {
        const address = low[lowestLane(rest)];
        DELTAS[count++] = address - last;
        signs |= address ^ first;
        last = address;
      }
    }
    if (signs < 0) writer.addLanes(index, mask, low, high.fill(high[0]));
    else writer.addDeltas(index, mask, first, high[0], DELTAS);
  }
}

function writeCopy(writer: WarpWriter, index: number, mask: number, { mbarrier, bytes, addresses }: BulkCopy): void {
  for (let at = 0; at < addresses.length; at++) {
    HALVES[2 * at] = addresses[at];
    HALVES[2 * at + 1] = addresses[at] / 2 ** 32;
  }
  writer.addBulk(index, mask, mbarrier, bytes, HALVES.subarray(0, 2 * addresses.length));
}
