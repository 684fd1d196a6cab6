/** Branches, calls and barriers. They describe themselves to the warp, which carries them out. */
import { lowestLane } from '../../trace/bits';
import { KernelFault } from '../machine/fault';
import { joinWarp } from './collective';
import type { BarrierControl, Control, Place } from '../program/model';
import type { VirtualRegister } from '../program/operands';
import type { Site } from '../program/site';
import type { Label, Operand } from '../syntax/tree';
import { bytesOf } from '../syntax/types';
import { skipHints } from './memory-modifiers';
import { systemCall } from './system-calls';
import { type InstructionTable, NOTHING, type Semantics } from './table';

function control(describe: (site: Site) => Control): Semantics {
  return (site) => {
    site.has('uni');
    site.control = describe(site);
    return NOTHING;
  };
}

function labelOf(site: Site, operand: Operand): Label {
  return (operand.kind === 'name' ? operand.label : undefined) ?? site.fail('its target is not a label');
}

/** `placeOf` is for what is not on the stack. */
function placesOf(site: Site, list: Operand | undefined, placeOf: (item: Operand, type: string) => Place): Place[] {
  return (list?.kind === 'list' ? list.items : []).map((item) => {
    if (item.kind === 'variable' && item.variable.space === 'param') return site.symbols.placeOf(item.variable);
    return placeOf(item, item.kind === 'register' ? item.register.type : item.kind === 'float' ? 'f32' : 'b64');
  });
}

function pinned(site: Site, operand: Operand, type: string): VirtualRegister | undefined {
  const { register } = site.output(operand, type);
  if (register) register.isPinned = true;
  return register;
}

const call: Semantics = (site) => {
  const at = Number(site.operand(0).kind === 'list');
  const callee = site.operand(at);
  const isSupplied = callee.kind === 'name' && !site.symbols.program.image.module.functions.get(callee.name)?.hasBody;
  const results = placesOf(site, at ? site.operand(0) : undefined, (item, type) => {
    const register = isSupplied ? undefined : pinned(site, item, type);
    return { sizeBytes: bytesOf(type), ...(register ? { register } : { port: site.target(item, type) }) };
  });
  const values = placesOf(site, site.operands.at(at + 1), (item, type) => ({
    port: site.source(item, type),
    sizeBytes: bytesOf(type),
  }));
  site.has('uni');
  if (isSupplied) return systemCall(site, callee.name, values, results);
  const target = callee.kind === 'name' ? { name: callee.name } : { pointer: site.source(callee, 'b32') };
  return control(() => ({ kind: 'call', callee: target, arguments: values, results }))(site);
};

const BARRIER_VOTES: Record<string, (ayes: number, voters: number) => number> = {
  popc: (ayes) => ayes,
  and: (ayes, voters) => (ayes === voters ? -1 : 0),
  or: (ayes) => (ayes > 0 ? -1 : 0),
};

function voteOf(site: Site): BarrierControl['vote'] {
  const decide = site.choose(BARRIER_VOTES);
  const result = pinned(site, site.operand(0), site.type);
  return { source: site.source(site.operand(-1), 'pred'), result, decide };
}

function barrier(site: Site): BarrierControl {
  const mode = site.choose({ sync: 'sync', arrive: 'arrive', red: 'red' });
  const [id, threads] = mode === 'red' ? site.operands.slice(1, -1) : site.operands;
  site.has('cta');
  return {
    kind: 'barrier',
    id: site.source(id ?? site.fail('it names no barrier'), 'b32'),
    threads: threads && site.source(threads, 'b32'),
    waits: mode !== 'arrive',
    aligned: site.has('aligned') || site.instruction.name === 'bar',
    vote: mode === 'red' ? voteOf(site) : undefined,
  };
}

/** A warp may pass once every other warp of the cluster has arrived as often as it has, or has exited. */
const clusterBarrier: Semantics = (site) => {
  skipHints(site);
  site.has('aligned');
  site.touchesNoMemory = true;
  if (site.choose({ arrive: true, wait: false })) {
    joinWarp(site);
    return (warp, mask) => (warp.clusterArrivals += (mask >>> lowestLane(warp.live)) & 1);
  }
  site.gate = {
    kind: 'wait',
    timesOut: false,
    isOpen: ({ block, clusterArrivals }) =>
      block.peers.every(({ warps }) =>
        warps.every((other) => other.live === 0 || other.clusterArrivals >= clusterArrivals),
      ),
  };
  return () => {};
};

export const CONTROL: InstructionTable = {
  'bra.*': control((site) => ({ kind: 'jump', labels: [labelOf(site, site.operand(0))] })),
  'brx.idx.*': control((site) => {
    const targets = labelOf(site, site.operand(1)).targets ?? site.fail('its label is not a .branchtargets');
    return {
      kind: 'jump',
      labels: targets.map((target) => labelOf(site, target)),
      index: site.source(site.operand(0), 'b32'),
    };
  }),
  'call.*': call,
  'ret.*': control(({ symbols }) => ({ kind: symbols.owner.isKernel ? 'exit' : 'return' })),
  exit: control(() => ({ kind: 'exit' })),
  '{bar,barrier}.*': control(barrier),
  'barrier.cluster.*': clusterBarrier,
  '{trap,brkpt}': (site) => {
    site.touchesNoMemory = true;
    return (warp, mask) => {
      throw new KernelFault('trap', warp, lowestLane(mask), 'traps');
    };
  },
};
