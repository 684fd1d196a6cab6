import { SECTOR_BYTES, sectorsIn } from '../../../trace/coalescer';
import { LINE_BITS } from '../../../trace/line-numbers';
import { Series } from '../../codes';
import { later, rounded } from '../cycles';
import * as gpu from '../gpu';
import type { AddressMapping } from '../policies/address-mapping';
import type { Traffic } from '../traffic';
import { Calendar } from './calendar';
import { DramWaits } from './dram-waits';
import type { MemoryTimes } from './memory-times';
import { type MemoryRequest, WHOLE_LINE } from './request';

/** A channel holds a piece of 512 bytes, and then another channel takes over. */
const PIECE_LINE_SHIFT = 2;
const PIECES_PER_ROW = 4;
/** Pages of 4 KB alternate between the partitions of L2 and the channels behind each. */
const PAGE_LINE_SHIFT = 5;
const BANKS = 16;
const PIECES_PER_PAGE = 1 << (PAGE_LINE_SHIFT - PIECE_LINE_SHIFT);

/** Channels with a data bus and open rows. Refresh and the turns between reads and writes take a share of the bus. */
export class Dram {
  readonly waits: DramWaits;
  private readonly channelsPerPartition: i32 = (gpu.dram.channels / gpu.l2.partitions) | 0;
  private readonly buses: Calendar = new Calendar(gpu.dram.channels);
  private readonly openRows: StaticArray<i32> = new StaticArray<i32>(gpu.dram.channels * BANKS);
  /** By channel. */
  private readonly sectorsSinceOpening: StaticArray<i32> = new StaticArray<i32>(gpu.dram.channels);
  /** By channel: the cycles of work that its latest access found beyond what its queue holds. */
  private readonly overflowCycles: StaticArray<i32> = new StaticArray<i32>(gpu.dram.channels);

  constructor(
    private readonly times: MemoryTimes,
    private readonly mapping: AddressMapping,
  ) {
    this.waits = new DramWaits(times);
  }

  restartClock(): void {
    this.buses.clear();
    this.waits.restartClock();
  }

  /** The sectors that come with these. */
  widen(sectors: i32): i32 {
    if (gpu.dram.accessBytes === SECTOR_BYTES) return sectors;
    if (gpu.dram.accessBytes === 2 * SECTOR_BYTES) return ((sectors | (sectors >> 1)) & 0b0101) * 0b11;
    return sectors === 0 ? 0 : WHOLE_LINE;
  }

  /** The partition of L2 behind which a line's channel lies. */
  homeOf(line: i32): i32 {
    return this.mapping.targetOf((line & LINE_BITS) >> PAGE_LINE_SHIFT, gpu.l2.partitions);
  }

  channelOf(line: i32, home: i32): i32 {
    return this.mapping.targetOf(this.pieceOf(line), this.channelsPerPartition) * gpu.l2.partitions + home;
  }

  /** How long the channel's full queue holds up whoever has just sent to it. */
  backPressure(channel: i32): i32 {
    return this.overflowCycles[channel];
  }

  /** Returns when the data is in L2. */
  read(request: MemoryRequest, channel: i32, sectors: i32, now: i32): i32 {
    const traffic = request.traffic;
    traffic.dramBytesRead += sectorsIn(sectors) * SECTOR_BYTES;
    const ticks = this.ticksFor(traffic, channel, this.pieceOf(request.line), sectors);
    this.waits.noteRead(ticks);
    const served = this.bookBus(traffic, channel, sectors, ticks, now);
    // What holds a read up by chance passes while it waits for the bus.
    const held = this.waits.cyclesFor(request.line >>> PIECE_LINE_SHIFT, request.round);
    return later(served, now + held) + this.times.dramLatency;
  }

  write(traffic: Traffic, channel: i32, line: i32, sectors: i32, now: i32): i32 {
    traffic.dramBytesWritten += sectorsIn(sectors) * SECTOR_BYTES;
    const turning = 1 + gpu.dram.turnaroundShare * this.waits.turningShare;
    const ticks = rounded(this.ticksFor(traffic, channel, this.pieceOf(line), sectors) * turning);
    this.waits.noteWrite(ticks);
    return this.bookBus(traffic, channel, sectors, ticks, now);
  }

  /** Its number within its partition. */
  private pieceOf(line: i32): i32 {
    const page = (((line & LINE_BITS) >> PAGE_LINE_SHIFT) / gpu.l2.partitions) | 0;
    return page * PIECES_PER_PAGE + ((line >> PIECE_LINE_SHIFT) & (PIECES_PER_PAGE - 1));
  }

  /** Opens the piece's row if need be. */
  private ticksFor(traffic: Traffic, channel: i32, piece: i32, sectors: i32): i32 {
    const row = (piece / this.channelsPerPartition / PIECES_PER_ROW) | 0;
    const bank = channel * BANKS + (row % BANKS);
    const times = this.times;
    const sectorsSinceOpening = this.sectorsSinceOpening;
    const count = sectorsIn(sectors);
    sectorsSinceOpening[channel] += count;
    if (this.openRows[bank] === row) return times.transferTicks[count];
    // The longer the channel has been moving data since it last opened a row, the more of this opening is hidden.
    const exposed = Math.min(1, f64(gpu.dram.accessBytes) / SECTOR_BYTES / sectorsSinceOpening[channel]);
    this.openRows[bank] = row;
    sectorsSinceOpening[channel] = 0;
    traffic.dramRows++;
    return times.transferTicks[count] + rounded(exposed * times.rowMissTicks);
  }

  private bookBus(traffic: Traffic, channel: i32, sectors: i32, ticks: i32, now: i32): i32 {
    const start = this.buses.book(channel, now, ticks);
    this.overflowCycles[channel] = later(0, start - now - this.times.queueCycles);
    traffic.activity.add(Series.dramBytes, start, sectorsIn(sectors) * SECTOR_BYTES);
    return start;
  }
}
