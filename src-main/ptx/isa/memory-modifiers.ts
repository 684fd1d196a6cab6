/** What instructions that access memory have in common. */
import type { AddressSpace } from '../machine/access';
import type { Locator } from '../machine/locator';
import { lowestLane } from '../machine/lanes';
import type { Run } from '../machine/ports';
import type { Warp } from '../machine/warp';
import type { Site } from '../program/site';

const SPACES: Record<string, AddressSpace> = {
  global: 'global',
  const: 'global',
  shared: 'shared',
  'shared::cta': 'shared',
  'shared::cluster': 'shared',
  local: 'local',
  'param::entry': 'global',
  'param::func': 'local',
};

/** Caching, ordering and scope. Every access here takes effect at once and for all, which satisfies each of them. */
const HINT =
  /^(L[12]::.*|c[agsv]|lu|w[bt]|nc|weak|volatile|mmio|relaxed|acquire|release|acq_rel|sc|cta|cluster|gpu|sys|unified)$/;

export function skipHints(site: Site): void {
  for (const modifier of site.unread) if (HINT.test(modifier)) site.has(modifier);
}

/** A function's parameters, and the arguments of a call, lie on the stack. */
export function spaceOf(site: Site): AddressSpace {
  skipHints(site);
  if (!site.has('param')) return SPACES[site.pick(Object.keys(SPACES)) ?? ''] ?? 'generic';
  const address = site.operands.find((operand) => operand.kind === 'address');
  const { owner, program } = site.symbols;
  const isOfKernel =
    address?.base.kind === 'variable' ? program.parameters.offsets.has(address.base.variable) : owner.isKernel;
  return isOfKernel ? 'global' : 'local';
}

/** Adds what the located lanes are about to read to the hash by which a loop that waits on memory is known. */
function notePoll(warp: Warp, mask: number): void {
  const { located } = warp;
  const words = warp.memory.views.s32;
  let hash = warp.poll;
  for (let rest = mask; rest !== 0; rest &= rest - 1) {
    const index = located[lowestLane(rest)];
    hash = (Math.imul(hash ^ index, 0x9e3779b1) + words[index >> 2] + (hash >>> 15)) | 0;
  }
  warp.poll = hash || 1;
}

/** `move` runs with the lanes' addresses located. `polls`: a loop may be using it to wait for another thread. */
export function accessing(locator: Locator, move: Run, polls = false): Run {
  return (warp, mask) => {
    locator.locate(warp, mask);
    if (polls) notePoll(warp, mask);
    move(warp, mask);
  };
}
