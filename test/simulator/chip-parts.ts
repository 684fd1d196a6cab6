/** AssemblyScript: single parts of the chip, for `chip-parts.test.ts`. Each instance has one of each. */
import { Access } from '../../src-main/simulator/codes';
import { ticksOf } from '../../src-main/simulator/chip/cycles';
import { Calendar } from '../../src-main/simulator/chip/memory/calendar';
import { MemoryRequest } from '../../src-main/simulator/chip/memory/request';
import { SectorCache } from '../../src-main/simulator/chip/memory/sector-cache';
import { Slots } from '../../src-main/simulator/chip/memory/slots';
import { newMapping } from '../../src-main/simulator/chip/policies/address-mapping';
import { newReplacement } from '../../src-main/simulator/chip/policies/replacement';
import * as gpu from '../../src-main/simulator/chip/gpu';

const calendar = new Calendar(2);
const mapping = newMapping();
const slots = new Slots(gpu.l1.sizeBytes / 128);
const cache = new SectorCache(slots, gpu.l1.ways, newReplacement('l1.replacement', slots));
const request = new MemoryRequest(Access.load, 0, 0);

export function book(resource: i32, cycle: i32, cycles: f64): i32 {
  return calendar.book(resource, cycle, ticksOf(cycles));
}

export function targetOf(piece: i32, count: i32): i32 {
  return mapping.targetOf(piece, count);
}

export function findOrInsert(line: i32): i32 {
  request.line = line;
  return cache.findOrInsert(request);
}

export function peek(line: i32): i32 {
  return cache.peek(line);
}

export function fill(slot: i32, sectors: i32, now: i32, readyAt: i32): void {
  cache.fill(slot, sectors, now, readyAt);
}

export function readyAt(slot: i32, sectors: i32, now: i32): i32 {
  return cache.readyAt(slot, sectors, now);
}

export function missing(slot: i32, sectors: i32): i32 {
  return cache.missing(slot, sectors);
}

export function finishFills(): void {
  cache.finishFills();
}

export function empty(): void {
  cache.empty();
}
