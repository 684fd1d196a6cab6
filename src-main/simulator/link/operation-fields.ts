/** A decoded instruction as the whole numbers that the chip asks for by name. */
import { popcount } from '../../trace/bits';
import { sharingOf } from '../../trace/memory-access';
import { Access, Kind, NO_PARITY, Space } from '../codes';
import type { Operation } from '../decode/operation';

/** Those that are not simply a number, a flag or the length of a list. */
const DERIVED = new Map<string, (operation: Operation) => number>([
  ['kind', ({ kind }) => Kind[kind]],
  ['space', ({ access }) => Space[access?.space ?? 'none']],
  ['access', ({ access }) => Access[access?.operation ?? 'load']],
  ['widthBytes', ({ access }) => access?.widthBytes ?? 0],
  ['laneMask', ({ access }) => access?.laneMask ?? 0],
  ['sharing', ({ access }) => (access ? sharingOf(access) : 0)],
  ['phaseArrivals', ({ mbarrier }) => mbarrier?.count ?? 0],
  ['arrivals', ({ mbarrier }) => (mbarrier ? (mbarrier.arrivals ?? 0) : 1)],
  ['expectedBytes', ({ mbarrier }) => mbarrier?.expectedBytes ?? 0],
  ['parity', ({ mbarrier }) => mbarrier?.parity ?? NO_PARITY],
  ['outsideBytes', ({ bulkCopy }) => bulkCopy?.outsideBytes ?? 0],
  ['receivers', ({ bulkCopy }) => popcount(bulkCopy?.multicastMask ?? 0) || 1],
]);

export function fieldOf(operation: Operation, name: string): number {
  const value = DERIVED.get(name)?.(operation) ?? operation[name as keyof Operation];
  if (typeof value === 'number' || typeof value === 'boolean') return Number(value);
  if (Array.isArray(value)) return value.length;
  throw new Error(`an operation has no number named ${name}`);
}

export function itemOf(operation: Operation, name: string, position: number): number {
  return operation[name as 'awaits' | 'results' | 'holds'][position];
}
