import { SECTOR_BYTES, sectorsIn } from '../../trace/coalescer';
import type { Gpu } from '../config/parameters';
import { ADDRESS_MAPPINGS, type AddressMapping } from '../policies/address-mapping';
import { Calendar, ticksOf } from './calendar';

/** A channel holds 512 bytes in a row before the next channel takes over. */
const ROW_LINE_SHIFT = 2;
const BANKS = 16;
const ROW_BITS = 0xfffffff;

/** Channels with a data bus, open rows and refresh. */
export class Dram {
  bytesRead = 0;
  bytesWritten = 0;
  /** Of a read that meets no queue and no refresh. */
  readonly latency: number;
  private readonly channels: number;
  private readonly mapping: AddressMapping;
  private readonly buses: Calendar;
  private readonly openRows: Int32Array;
  private readonly sectorTicks: number;
  private readonly rowMissTicks: number;
  private readonly refreshInterval: number;
  private readonly refreshCycles: number;
  /** For each mask of sectors, the mask widened to whole accesses. */
  private readonly widened: Uint8Array;

  constructor(gpu: Gpu) {
    const cyclesIn = (ns: number): number => (ns * gpu['clocks.coreMhz']) / 1000;
    const bytesPerCycle = (gpu['dram.bytesPerClock'] * gpu['clocks.dramMhz']) / gpu['clocks.coreMhz'];
    this.latency = Math.round(cyclesIn(gpu['dram.latencyNs']));
    this.channels = gpu['dram.channels'];
    this.mapping = ADDRESS_MAPPINGS[gpu['l2.mapping']];
    this.buses = new Calendar(this.channels);
    this.openRows = new Int32Array(this.channels * BANKS);
    this.sectorTicks = ticksOf(SECTOR_BYTES / bytesPerCycle);
    this.rowMissTicks = ticksOf(cyclesIn(gpu['dram.rowMissNs']));
    this.refreshCycles = Math.round(cyclesIn(gpu['dram.refreshNs']));
    this.refreshInterval = Math.max(this.refreshCycles + 1, Math.round(cyclesIn(gpu['dram.refreshIntervalNs'])));
    const accesses = { 32: [1, 2, 4, 8], 64: [3, 12] }[gpu['dram.accessBytes']] ?? [15];
    this.widened = Uint8Array.from({ length: 16 }, (_, sectors) =>
      accesses.reduce((mask, access) => (sectors & access ? mask | access : mask), 0),
    );
  }

  beginKernel(): void {
    this.buses.clear();
    this.bytesRead = this.bytesWritten = 0;
  }

  /** The sectors that come with these. */
  widen(sectors: number): number {
    return this.widened[sectors];
  }

  channelOf(line: number): number {
    return this.mapping((line >> ROW_LINE_SHIFT) & ROW_BITS, this.channels);
  }

  /** Returns when the data is in L2. */
  read(line: number, sectors: number, now: number): number {
    this.bytesRead += sectorsIn(sectors) * SECTOR_BYTES;
    return this.transfer(line, sectors, now) + this.latency;
  }

  write(line: number, sectors: number, now: number): number {
    this.bytesWritten += sectorsIn(sectors) * SECTOR_BYTES;
    return this.transfer(line, sectors, now);
  }

  private transfer(line: number, sectors: number, now: number): number {
    const row = (line >> ROW_LINE_SHIFT) & ROW_BITS;
    const channel = this.mapping(row, this.channels);
    const bank = channel * BANKS + (((row / this.channels) | 0) % BANKS);
    const ticks = sectorsIn(sectors) * this.sectorTicks + (this.openRows[bank] === row ? 0 : this.rowMissTicks);
    this.openRows[bank] = row;

    // The bus is booked on a clock that stands still during refreshes. Channels refresh in turn.
    const { refreshInterval: period, refreshCycles: pause } = this;
    const phase = ((channel * period) / this.channels) | 0;
    const refreshes = ((now + phase) / period) | 0;
    const arrival = refreshes * (period - pause) + Math.max(0, now + phase - refreshes * period - pause);
    const start = this.buses.book(channel, arrival, ticks);
    return start + (((start / (period - pause)) | 0) + 1) * pause - phase;
  }
}
