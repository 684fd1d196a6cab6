import { LINE_BITS, SECTOR_BYTES, sectorsIn } from '../../trace/coalescer';
import type { Gpu } from '../config/parameters';
import { ADDRESS_MAPPINGS, type AddressMapping } from '../policies/address-mapping';
import { Activity } from '../statistics/activity';
import { Calendar } from './calendar';
import type { MemoryTimes } from './memory-times';

/** A channel holds a piece of 512 bytes, and then another channel takes over. */
const PIECE_LINE_SHIFT = 2;
const PIECES_PER_ROW = 4;
/** Pages of 4 KB alternate between the partitions of L2 and the channels behind each. */
const PAGE_LINE_SHIFT = 5;
const BANKS = 16;
const PIECES_PER_PAGE = 1 << (PAGE_LINE_SHIFT - PIECE_LINE_SHIFT);

/** Channels with a data bus, open rows and refresh. */
export class Dram {
  bytesRead = 0;
  bytesWritten = 0;
  /** How long the last access had to wait for room in its channel's queue. */
  lastHeldCycles = 0;
  private activity = new Activity(0);
  private readonly channels: number;
  private readonly partitions: number;
  private readonly channelsPerPartition: number;
  private readonly mapping: AddressMapping;
  private readonly buses: Calendar;
  private readonly openRows: Int32Array;
  /** For each mask of sectors, the mask widened to whole accesses. */
  private readonly widened: Uint8Array;

  constructor(
    gpu: Gpu,
    private readonly times: MemoryTimes,
  ) {
    this.channels = gpu['dram.channels'];
    this.partitions = gpu['l2.partitions'];
    this.channelsPerPartition = (this.channels / this.partitions) | 0;
    this.mapping = ADDRESS_MAPPINGS[gpu['l2.mapping']];
    this.buses = new Calendar(this.channels);
    this.openRows = new Int32Array(this.channels * BANKS);
    const accesses = { 32: [1, 2, 4, 8], 64: [3, 12] }[gpu['dram.accessBytes']] ?? [15];
    this.widened = Uint8Array.from({ length: 16 }, (_, sectors) =>
      accesses.reduce((mask, access) => (sectors & access ? mask | access : mask), 0),
    );
  }

  beginKernel(activity: Activity): void {
    this.activity = activity;
    this.buses.clear();
    this.bytesRead = this.bytesWritten = 0;
  }

  /** The sectors that come with these. */
  widen(sectors: number): number {
    return this.widened[sectors];
  }

  homeOf(line: number): number {
    return this.mapping((line & LINE_BITS) >> PAGE_LINE_SHIFT, this.partitions);
  }

  /** Returns when the data is in L2. */
  read(line: number, sectors: number, now: number): number {
    this.bytesRead += sectorsIn(sectors) * SECTOR_BYTES;
    return this.transfer(line, sectors, now) + this.times.dramLatency;
  }

  write(line: number, sectors: number, now: number): number {
    this.bytesWritten += sectorsIn(sectors) * SECTOR_BYTES;
    return this.transfer(line, sectors, now);
  }

  private transfer(line: number, sectors: number, now: number): number {
    const { times } = this;
    const page = (((line & LINE_BITS) >> PAGE_LINE_SHIFT) / this.partitions) | 0;
    const piece = page * PIECES_PER_PAGE + ((line >> PIECE_LINE_SHIFT) & (PIECES_PER_PAGE - 1));
    const channel = this.mapping(piece, this.channelsPerPartition) * this.partitions + this.homeOf(line);
    const row = (piece / this.channelsPerPartition / PIECES_PER_ROW) | 0;
    const bank = channel * BANKS + (row % BANKS);
    const ticks = sectorsIn(sectors) * times.sectorTicks + (this.openRows[bank] === row ? 0 : times.rowMissTicks);
    this.openRows[bank] = row;

    // The bus is booked on a clock that stands still during refreshes.
    const { refreshInterval: period, refreshCycles: pause } = times;
    const phase = times.refreshPhases[channel];
    const refreshes = ((now + phase) / period) | 0;
    const arrival = refreshes * (period - pause) + Math.max(0, now + phase - refreshes * period - pause);
    const start = this.buses.book(channel, arrival, ticks);
    this.lastHeldCycles = Math.max(0, start - arrival - times.queueCycles);
    const served = start + (((start / (period - pause)) | 0) + 1) * pause - phase;
    this.activity.addDramBytes(served, sectorsIn(sectors) * SECTOR_BYTES);
    return served;
  }
}
