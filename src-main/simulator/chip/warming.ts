/** Leaves L2 as the last records before a window of sampling would. It times nothing. */
import { ADDRESS_BULK, ADDRESS_NONE } from '../../trace/layout';
import { RecordCursor } from '../../trace/record-cursor';
import { Access, Space } from '../codes';
import { BulkLines } from './core/bulk-lines';
import { spaceOf } from './core/load-store-unit';
import type { Launch } from './launch';
import type { L2 } from './memory/l2';
import { MemoryRequest } from './memory/request';
import type { Operation } from './operation';

export class Warmer {
  private readonly record: RecordCursor = new RecordCursor();
  private readonly request: MemoryRequest = new MemoryRequest(Access.load, 0, 0);
  private readonly bulkLines: BulkLines = new BulkLines();

  constructor(private readonly l2: L2) {}

  /** The records that follow are this warp's. */
  beginWarp(block: f64, warp: i32, sm: i32, cluster: i32): void {
    const request = this.request;
    request.block = block;
    request.warp = warp;
    request.sm = sm;
    request.cluster = cluster;
  }

  take(launch: Launch, words: Int32Array, length: i32): void {
    const record = this.record;
    record.words = words;
    record.patterns = launch.patterns;
    for (record.position = 0; record.position < length;) {
      record.step();
      const operation = launch.operations[record.index];
      operation.warmed++;
      if (record.addressForm !== ADDRESS_NONE && record.mask !== 0) this.touch(launch, operation);
    }
  }

  private touch(launch: Launch, operation: Operation): void {
    const record = this.record;
    this.request.pc = operation.pc;
    if (record.addressForm === ADDRESS_BULK) {
      const bulk = this.bulkLines;
      this.request.kind = operation.bypasses ? Access.store : Access.load;
      for (bulk.begin(record); bulk.next();) this.touchLine(bulk.line, bulk.sectors);
    } else if (spaceOf(operation, record, launch) === Space.global) {
      const coalescer = launch.seat.coalescer;
      this.request.kind = operation.access;
      coalescer.coalesceGlobal(record, operation.widthBytes);
      for (let i = 0; i < coalescer.lineCount; i++) this.touchLine(coalescer.lines[i], coalescer.sectorMasks[i]);
    }
  }

  private touchLine(line: i32, sectors: i32): void {
    this.request.line = line;
    this.l2.warm(this.request, sectors);
  }
}
