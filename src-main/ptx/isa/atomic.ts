/** `atom` and `red`. Lanes take their turns in ascending order. */
import type { LaneFunction, Output } from '../machine/lane-loop';
import { memoryPort, type Port } from '../machine/ports';
import { portTypeOf, type Site } from '../program/site';
import { itemsOf } from '../syntax/tree';
import { bytesOf, elementOf } from '../syntax/types';
import { elementsOf, flusherOf } from './float-modifiers';
import { accessing, spaceOf } from './memory-modifiers';
import { vectorLengthOf } from './move';
import type { InstructionTable, Semantics } from './table';

/** From the old value and the operands to the new value. The operators take bigints just as well. */
type Update = (old: number, b: number, c: number) => number;

const UPDATES: Record<string, Update> = {
  add: (old, b) => old + b,
  and: (old, b) => old & b,
  or: (old, b) => old | b,
  xor: (old, b) => old ^ b,
  min: (old, b) => (b < old || old !== old ? b : old),
  max: (old, b) => (b > old || old !== old ? b : old),
  inc: (old, b) => (old >= b ? 0 : old + 1),
  dec: (old, b) => (old === 0 || old > b ? b : old - 1),
  exch: (_, b) => b,
  cas: (old, b, c) => (old === b ? c : old),
};

function updateOf(site: Site, isGlobal: boolean): LaneFunction {
  const update = site.choose(UPDATES);
  site.has('noftz');
  if (site.type === 'b128') site.fail('128-bit atomics are not supported');
  if (site.type !== 'f32' || !isGlobal) return update;
  const flush = flusherOf('f32');
  return (old: number, b: number) => flush(flush(old) + flush(b));
}

const atomic: Semantics = (site) => {
  const { type } = site;
  const hasResult = site.instruction.name === 'atom';
  const first = Number(hasResult);
  const length = vectorLengthOf(site);
  const space = spaceOf(site);
  const compute = updateOf(site, space !== 'shared');
  const locator = site.locator(site.operand(first), space, 'updates', length * bytesOf(type));
  const elementsAt = (position: number, role: 'source' | 'target'): Port[] => {
    const items = itemsOf(site.operand(position));
    if (items.length !== length) site.fail('its vector has the wrong length');
    return items.flatMap((item) => elementsOf(site[role](item, type), type));
  };
  const operands = (site.has('cas') ? [1, 2] : [1]).map((after) => elementsAt(first + after, 'source'));
  const element = elementOf(type);
  const cells = operands[0].map((_, at) => memoryPort(portTypeOf(element), at * bytesOf(element)));
  const inputs = [...cells, ...operands.flat()];
  const outputs = cells.map((port, at): Output => {
    const from = Array.from({ length: 1 + operands.length }, (_, input) => input * cells.length + at);
    return { port, compute, from };
  });
  if (hasResult) elementsAt(0, 'target').forEach((port, at) => outputs.push({ port, from: [at] }));
  return accessing(locator, site.loop(inputs, outputs), hasResult);
};

export const ATOMIC: InstructionTable = { '{atom,red}.*': atomic };
