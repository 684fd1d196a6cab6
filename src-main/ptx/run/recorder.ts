/**
 * Turns what warps execute into records. Steps run in the PTX's order and leave their masks and addresses here; at the
 * end of a segment they are recorded in the order of its schedule, as the card would issue them.
 */
import { entryOf } from '../../../src-shared/collections';
import { popcount } from '../../trace/bits';
import { WarpWriter } from '../../trace/warp-writer';
import { COUNTER_BYTES, type Counters, schedulesOf } from '../compile/counters';
import type { Memory } from '../machine/memory';
import type { AccessNotes, BulkCopy } from '../machine/warp';
import type { Emission, Segment } from '../program/model';
import { NotedAccess } from './noted-access';
import type { RecordOutlet } from './record-outlet';
import type { StaticTable } from './static-table';

export class Recorder implements AccessNotes {
  isRecording = false;
  skippedInstructions = 0;
  /** Where the running path has taken up its segment. */
  firstStep = 0;
  private readonly writer: WarpWriter;
  private outlet: RecordOutlet | undefined;
  private warp = 0;
  /** Turns of an unrolled loop that have run and are not yet recorded. */
  private turns = 0;
  /** Both by turn, and within that by step or by slot. */
  private masks = new Int32Array(0);
  private readonly accesses: NotedAccess[] = [];
  private firstSlot = 0;
  /** By static index: what has been skipped without compiled code counting it. */
  readonly counted = new Map<number, { executions: number; lanes: number }>();

  /** Compiled code leaves the masks of guarded steps among the counters that start at `firstCounter`. */
  constructor(
    private readonly table: StaticTable,
    private readonly counters: Counters,
    private readonly memory: Memory,
    private readonly firstCounter: number,
  ) {
    this.writer = new WarpWriter({ takeSegment: () => this.flush() }, table.patterns);
  }

  switchTo(outlet: RecordOutlet, warp: number): void {
    this.flush();
    this.outlet = outlet;
    this.warp = warp;
    this.isRecording = outlet.isRecording;
  }

  flush(): void {
    if (this.writer.length > 0) this.outlet?.take(this.warp, this.writer.words, this.writer.length);
    this.writer.length = 0;
  }

  count(index: number, mask: number): void {
    this.countMany(index, 1, popcount(mask));
    this.skippedInstructions++;
  }

  countMany(index: number, executions: number, lanes: number): void {
    const totals = entryOf(this.counted, index, () => ({ executions: 0, lanes: 0 }));
    totals.executions += executions;
    totals.lanes += lanes;
  }

  addCounted(executions: Float64Array, lanes: Float64Array): void {
    for (const [index, totals] of this.counted) {
      executions[index] += totals.executions;
      lanes[index] += totals.lanes;
    }
  }

  noteAddresses(slot: number, words: Int32Array, first: number, stride: number, isWide: boolean): void {
    this.accessAt(slot).setAddresses(words, first, stride, isWide);
  }

  noteStrided(slot: number, low: number, high: number, stride: number): void {
    this.accessAt(slot).setStrided(low, high, stride);
  }

  notePhase(slot: number, mbarrier: number, phase: number, contributions: number): void {
    if (this.isRecording) this.accessAt(slot).setPhase(mbarrier, phase, contributions);
  }

  noteFailedPoll(slot: number): void {
    if (this.isRecording) this.accessAt(slot).setFailed();
  }

  noteBulkCopy(slot: number, copy: BulkCopy): void {
    if (this.isRecording) this.accessAt(slot).addCopy(copy);
  }

  /** Takes the rest of a segment. `continues` says that the same lanes are about to run it again, as one unrolled run. */
  end(segment: Segment, mask: number, continues: boolean): void {
    if (this.firstStep > 0) return this.endPart(segment, mask, segment.steps.length);
    this.takeMasks(segment, mask);
    this.turns++;
    if (continues) this.firstSlot += segment.slotCount;
    else this.flushTurns(segment);
  }

  /** Records a segment up to a step, where it cannot be run in one go. */
  endPart(segment: Segment, mask: number, to: number): void {
    if (!this.isRecording) return;
    const { turns, firstStep } = this;
    this.takeMasks(segment, mask);
    this.flushTurns(segment);
    this.emit(
      segment.emissions.filter(({ step }) => step >= firstStep && step < to),
      turns * segment.steps.length,
      turns * segment.slotCount,
    );
    this.firstStep = 0;
  }

  /** Records a barrier for any warp of the block in hand. */
  barrier(warp: number, index: number, mask: number, id: number, threads: number | undefined): void {
    const variant = this.table.barrierVariant(index, id, threads);
    if (!this.isRecording) return this.count(variant, mask);
    const running = this.warp;
    if (warp !== running) this.flush();
    this.warp = warp;
    this.writer.add(variant, mask);
    if (warp !== running) this.flush();
    this.warp = running;
  }

  private accessAt(slot: number): NotedAccess {
    const { accesses } = this;
    while (accesses.length <= this.firstSlot + slot) accesses.push(new NotedAccess());
    return accesses[this.firstSlot + slot];
  }

  private takeMasks({ id }: Segment, mask: number): void {
    const { steps } = this.counters.segments[id];
    const first = this.turns * steps.length;
    if (this.masks.length < first + steps.length) {
      const larger = new Int32Array(2 * (first + steps.length));
      larger.set(this.masks);
      this.masks = larger;
    }
    const { masks } = this;
    const words = this.memory.machine.s32;
    const start = this.firstCounter + COUNTER_BYTES;
    for (let at = 0; at < steps.length; at++)
      masks[first + at] = steps[at] < 0 ? mask : words[(start + steps[at]) >> 2];
  }

  private flushTurns(segment: Segment): void {
    const { turns } = this;
    this.turns = this.firstSlot = 0;
    if (turns === 1) return this.emit(segment.emissions, 0, 0);
    let turn = 0;
    for (const schedule of schedulesOf(segment, turns)) {
      this.emit(schedule.emissions, turn * segment.steps.length, turn * segment.slotCount);
      turn += schedule.turns;
    }
  }

  private emit(emissions: Emission[], firstMask: number, firstSlot: number): void {
    const { masks, accesses, writer } = this;
    for (let at = 0; at < emissions.length; at++) {
      const { index, step, slot, stackOffset, isByLeader } = emissions[at];
      const mask = masks[firstMask + step];
      if (slot < 0 && stackOffset >= 0 && mask !== 0) writer.addStrided(index, mask, stackOffset, 0, 0);
      else if (slot < 0 || mask === 0 || firstSlot + slot >= accesses.length) writer.add(index, mask);
      else accesses[firstSlot + slot].write(writer, index, isByLeader ? mask & -mask : mask);
    }
  }
}
