/** A launch's energy, from what it counted. As only counts go in, a sampled launch gets it in the same way. */
import { sum } from '../../../src-shared/collections';
import type { Timeline } from '../../../src-shared/kernel';
import { SECTOR_BYTES } from '../../trace/coalescer';
import { Pipe, Stall } from '../codes';
import type { Gpu } from '../config/parameters';
import type { Operation } from '../decode/operation';
import type { TrafficCounts } from '../statistics/traffic';
import { type Component, COMPONENTS } from './instruction-energy';

/** Picojoules by component. */
export type Energies = Record<Component, number>;

const WORD_BYTES = 4;
const PJ_PER_WATT_NS = 1000;
/** DRAM stays out of its power-saving state from about this share of its bandwidth on. */
const WAKING_LOAD = 0.07;
const MOST_DROOP = 0.2;

export const hasEnergies = (gpu: Gpu): boolean => gpu['power.idleW'] > 0;

/** What was seen of an instruction where it was timed is taken to hold for all its executions. */
function addInstruction(energies: Energies, operation: Operation, executions: number, gpu: Gpu): void {
  const { stalls, idleLanes, bankPasses, component, energyPj, access, kind, passes } = operation;
  const timed = stalls[Stall.selected];
  const lanes = timed > 0 ? 1 - idleLanes / (32 * timed) : 1;
  energies['Instruction issue'] += executions * gpu['power.issuePj'];
  const savedPj = operation.pipe === Pipe.fp32 ? operation.unreadOperands * gpu['power.registerPj'] : 0;
  energies[component] += executions * lanes * Math.max(0, energyPj - savedPj);
  if (kind === 'warpgroupProduct')
    energies['L1 and shared memory'] += executions * passes * (gpu['power.passPj'] + gpu['power.sharedPj']);
  if (!access) return;
  const words = (lanes * access.widthBytes) / WORD_BYTES;
  const passesEach = timed > 0 ? bankPasses / timed : words;
  const key = access.space !== 'shared' ? 'power.l1Pj' : passesEach < words ? 'power.broadcastPj' : 'power.sharedPj';
  const dataPj = Math.min(passesEach, words) * gpu[key];
  energies['L1 and shared memory'] += executions * (passesEach * gpu['power.passPj'] + dataPj);
}

/** All that does not grow with the launch's length. `executions` are by operation. */
export function dynamicEnergies(
  operations: Operation[],
  executions: number[],
  traffic: TrafficCounts,
  gpu: Gpu,
): Energies {
  const energies = Object.fromEntries(COMPONENTS.map((name) => [name, 0])) as Energies;
  operations.forEach((operation, at) => addInstruction(energies, operation, executions[at], gpu));
  energies['L2 and interconnect'] =
    traffic.l2Requests * gpu['power.l2RequestPj'] +
    traffic.deliveredSectors * gpu['power.l2ReadPj'] +
    traffic.l2WriteSectors * gpu['power.l2WritePj'];
  energies.DRAM =
    (traffic.dramBytesRead * gpu['power.dramReadPj'] + traffic.dramBytesWritten * gpu['power.dramWritePj']) /
      SECTOR_BYTES +
    traffic.dramRows * gpu['power.dramRowPj'];
  return energies;
}

/** The share of its clock that a card loses at once, as its voltage sags under heavy work on the tensor cores. */
export function droopOf(energies: Energies, activeCycles: number, gpu: Gpu): number {
  const pjPerSmCycle = sum(Object.values(energies), (pj) => pj) / (activeCycles * gpu['sm.count']);
  const droop = ((pjPerSmCycle - gpu['clocks.droopFromPj']) / 1000) * gpu['clocks.droopPerNj'];
  return droop > 0 ? Math.min(MOST_DROOP, droop) : 0;
}

/** Average watts by component, of those that draw any. */
export function wattsOf(energies: Energies, dramBytes: number, durationNs: number, gpu: Gpu): Partial<Energies> {
  const peakBytesPerNs = (gpu['dram.channels'] * gpu['dram.bytesPerClock'] * gpu['clocks.dramMhz']) / 1000;
  const awake = Math.min(1, dramBytes / durationNs / peakBytesPerNs / WAKING_LOAD);
  const standing: Partial<Energies> = { Idle: gpu['power.idleW'], DRAM: awake * gpu['power.dramAwakeW'] };
  const watts = COMPONENTS.map(
    (name) => [name, energies[name] / durationNs / PJ_PER_WATT_NS + (standing[name] ?? 0)] as const,
  );
  return Object.fromEntries(watts.filter(([, value]) => value > 0));
}

export function totalsOf(watts: Partial<Energies>, durationNs: number): { powerW: number; energyPj: number } {
  const powerW = sum(Object.values(watts), (value) => value);
  return { powerW, energyPj: Math.round(powerW * durationNs * PJ_PER_WATT_NS) };
}

/** Each component's energy is spread over the bins as its activity is. */
export function wattsOverTime(watts: Partial<Energies>, cycles: number, timeline: Timeline): number[] {
  const { Idle: idle = 0, DRAM: dram = 0, 'L2 and interconnect': l2 = 0, ...inSms } = watts;
  const parts: [number, number[]][] = [
    [sum(Object.values(inSms), (value) => value), timeline.warpInstructions],
    [l2, timeline.l2Bytes],
    [dram, timeline.dramBytes],
  ];
  const scales = parts.map(([mean, bins]) => (mean * cycles) / timeline.binCycles / (sum(bins, (each) => each) || 1));
  return timeline.occupancy.map((_, bin) =>
    Math.round(parts.reduce((total, [, bins], at) => total + bins[bin] * scales[at], idle)),
  );
}
