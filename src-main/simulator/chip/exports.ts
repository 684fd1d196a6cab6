/**
 * What JavaScript can ask of the chip. This folder is AssemblyScript, which the build compiles to WebAssembly, and each
 * simulated GPU is an instance of its own. An object leaves as its address. docs/code.md has the rules.
 */
import { Chip } from './chip';
import { Block } from './core/block';
import { clusterOf } from './core/sm';
import type { Tenancy } from './core/tenancy';
import { collectIfDue, noteShortLived } from './garbage';
import type { Launch } from './launch';
import { interconnect } from './memory/interconnect';
import { countInbox, inbox, MALFORMED, widenInbox } from './records';
import { Warmer } from './warming';

const chip = new Chip();
const warmer = new Warmer(interconnect.l2);

export function now(): i32 {
  return chip.now;
}

export function nextCycle(): i32 {
  return chip.nextCycle;
}

export function slowedAt(): i32 {
  return chip.slowedAt;
}

export function runTurn(): void {
  chip.runTurn();
  collectIfDue();
}

export function noteHostCopy(address: f64, bytes: f64): void {
  interconnect.l2.noteHostCopy(address, bytes);
}

/** Makes a new inbox of at least so many words, and returns its address. */
export function newInbox(words: i32): usize {
  widenInbox(words);
  return inbox.dataStart;
}

export function admit(startCycle: i32, codePlace: i32, l1Bytes: i32, sharedBase: f64, localBase: f64): Launch {
  collectIfDue();
  return chip.admit(startCycle, codePlace, l1Bytes, sharedBase, localBase);
}

export function dismiss(launch: Launch): void {
  chip.dismiss(launch);
}

/** It reads its fields with `host.decoded`. `slotCount` is that of all operations so far. */
export function addOperation(launch: Launch, slotCount: i32): void {
  launch.addOperation();
  launch.slotCount = slotCount;
}

/** The deltas are in the inbox. */
export function addPattern(launch: Launch, length: i32): void {
  const deltas = new Array<i32>(length);
  for (let i = 0; i < length; i++) deltas[i] = inbox[i];
  launch.patterns.push(deltas);
  noteShortLived(8 * length);
}

export function issued(launch: Launch): f64 {
  return launch.issued;
}

export function lines(launch: Launch): f64 {
  return launch.traffic.lines;
}

export function l2Requests(launch: Launch): f64 {
  return launch.traffic.l2Requests;
}

export function lastWriteAt(launch: Launch): i32 {
  return launch.traffic.lastWriteAt;
}

/** Through `host.trafficCounted` and `host.operationCounted`. */
export function reportCounts(launch: Launch): void {
  launch.traffic.report();
  for (let i = 0; i < launch.operations.length; i++) launch.operations[i].report();
}

/** The cycles in each bin of the launch's timeline, once they reach `lastCycle`. */
export function binCycles(launch: Launch, lastCycle: i32): i32 {
  launch.traffic.activity.binOf(lastCycle);
  return 1 << launch.traffic.activity.binShift;
}

export function bins(launch: Launch): StaticArray<f64> {
  return launch.traffic.activity.bins;
}

/** Before a launch's first block on an SM. */
export function newTenancy(launch: Launch, sm: i32): Tenancy {
  return chip.busySm(sm).admit(launch);
}

export function issuedIn(tenancy: Tenancy): f64 {
  return tenancy.issued;
}

export function activeCycles(tenancy: Tenancy): i32 {
  return tenancy.activeCycles;
}

/** `number` counts in launch order. The block lasts until it has ended, or its launch has. */
export function newBlock(launch: Launch, number: f64): Block {
  const block = new Block(launch, number);
  launch.blocks.add(block);
  return block;
}

/** Queues the inbox's first `length` words for a warp. Returns how many records they are, or -1 if they are malformed. */
export function queue(block: Block, warp: i32, length: i32): i32 {
  const records = countInbox(block.launch, length);
  if (records !== MALFORMED) block.queue(warp, length, records);
  return records;
}

/** As `queue`, but the records only pass through L2. */
export function warm(launch: Launch, block: f64, warp: i32, sm: i32, length: i32): i32 {
  const records = countInbox(launch, length);
  warmer.beginWarp(block, warp, sm, clusterOf(sm));
  if (records !== MALFORMED) warmer.take(launch, inbox, length);
  return records;
}

/** A bit for each warp with records that it has not begun to read. */
export function queuedWarps(block: Block): i32 {
  return block.queuedWarps;
}

/** Sampling has passed over some of its records. */
export function noteGap(block: Block): void {
  block.hasGap = true;
}

/** `warps` has a bit for each. `isWhole`: all its records are queued. Returns false if the SM lacks the slots. */
export function start(tenancy: Tenancy, block: Block, warps: i32, isWhole: boolean, earliest: i32): boolean {
  block.isWhole = isWhole;
  return tenancy.sm.start(tenancy, block, warps, chip.bookBlockStart(earliest));
}

export function timedInstructions(block: Block): f64 {
  return block.timedInstructions;
}

/** For how long its warps have been resident, until `cycle`. */
export function warpCycles(block: Block, cycle: i32): f64 {
  return block.warpCycles + f64(block.liveWarps) * cycle;
}
