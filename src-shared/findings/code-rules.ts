/** Faults of the code itself. A trace is enough to find them, and they hold on any GPU. */
import { sum } from '../collections';
import { formatCount, formatNumber, formatPercent } from '../format';
import type { Listing } from '../kernel';
import { opcodeClass, opcodeFamily } from '../opcodes';
import { type Observation, type Rule, sentences } from './finding';
import { inLaunch, instructionName, type KernelFacts, worstRow } from './kernel-facts';
import { counter } from './utilisation';

const WARP_LANES = 32;
const SECTOR_BYTES = 32;
/** 32 lanes of 16 bytes take 16 sectors, or 17 if misaligned. Counters alone prove nothing below that. */
const MOST_COALESCED_SECTORS = 17;
const WASTEFUL_SECTOR_FACTOR = 2;
const NOTABLE_WASTE_SHARE = 0.25;
/** A conflict costs about a cycle, as an instruction does. */
const NOTABLE_CONFLICTS_PER_INSTRUCTION = 0.05;
/** Predicated-off instructions and untaken branches alone bring straight code down to about 80%. */
const DIVERGENT_LANE_SHARE = 0.7;
const NOTABLE_LOCAL_SHARE = 0.03;

const UNCOALESCED = {
  title: 'Global accesses are strided or scattered',
  advice:
    'Have neighbouring lanes access neighbouring addresses: change the layout or the indexing, or stage tiles in shared memory.',
};

function neededSectors({ requests, usedBytes }: Listing, row: number): number {
  return requests[row] * Math.ceil(usedBytes[row] / requests[row] / SECTOR_BYTES);
}

function uncoalescedInstruction(facts: KernelFacts, listing: Listing): Observation | undefined {
  const { sectors, space, requests, usedBytes } = listing;
  const wasted = (row: number): number =>
    space[row] === 'global' && sectors[row] >= WASTEFUL_SECTOR_FACTOR * neededSectors(listing, row)
      ? sectors[row] - neededSectors(listing, row)
      : 0;
  const wasteShare =
    sum(sectors.keys(), wasted) / sum(sectors.keys(), (row) => (space[row] === 'global' ? sectors[row] : 0));
  const worst = worstRow(listing, wasted);
  if (!worst || wasteShare < NOTABLE_WASTE_SHARE) return undefined;
  const { row } = worst;
  const launch = facts.launches.mostSectors;
  const evidence = sentences(
    `${instructionName(listing, row)} uses ${formatPercent(usedBytes[row] / SECTOR_BYTES / sectors[row])} of the bytes it moves:`,
    `${formatNumber(sectors[row] / requests[row])} sectors a request, where ${neededSectors(listing, row) / requests[row]} would do.`,
    `Such accesses waste ${formatPercent(wasteShare)} of the kernel's global sectors${inLaunch(facts, launch)}.`,
  );
  return { ...UNCOALESCED, evidence, kernelIndex: launch.kernelIndex, pc: listing.pc[row] };
}

function uncoalesced(facts: KernelFacts): Observation | undefined {
  const launch = facts.launches.mostSectors;
  if (launch.details?.listing) return uncoalescedInstruction(facts, launch.details.listing);
  const { globalLoadSectors, globalLoadRequests, globalStoreSectors, globalStoreRequests } = launch.metrics;
  const excesses = Object.entries({
    load: (globalLoadSectors ?? 0) / (globalLoadRequests || Infinity),
    store: (globalStoreSectors ?? 0) / (globalStoreRequests || Infinity),
  })
    .filter(([, sectors]) => sectors > MOST_COALESCED_SECTORS)
    .map(
      ([kind, sectors]) =>
        `A global ${kind} touches ${formatNumber(sectors)} sectors on average${inLaunch(facts, launch)}.`,
    );
  if (excesses.length === 0) return undefined;
  const evidence = sentences(...excesses, 'A coalesced request takes 4, or 16 with 128-bit accesses.');
  return { ...UNCOALESCED, evidence, kernelIndex: launch.kernelIndex };
}

function bankConflicts(facts: KernelFacts): Observation | undefined {
  const launch = facts.launches.mostConflicts;
  const { sharedBankConflicts = 0, warpInstructions = Infinity } = launch.metrics;
  if (sharedBankConflicts === 0 || sharedBankConflicts < NOTABLE_CONFLICTS_PER_INSTRUCTION * warpInstructions)
    return undefined;
  const observation = {
    title: 'Shared-memory accesses conflict in their banks',
    evidence: `${formatCount(sharedBankConflicts, 'extra pass', 'extra passes')} through the banks${inLaunch(facts, launch)}, against ${formatCount(warpInstructions, 'warp instruction')}.`,
    advice: 'Pad or swizzle the shared array, so that the lanes of a warp fall into different banks.',
    kernelIndex: launch.kernelIndex,
  };
  const listing = launch.details?.listing;
  const worst = listing && worstRow(listing, (row) => listing.bankConflicts[row]);
  if (!worst) return observation;
  const { row } = worst;
  const [passes, conflicts, requests] = [listing.wavefronts[row], listing.bankConflicts[row], listing.requests[row]];
  const where = `${instructionName(listing, row)} takes ${formatNumber(passes / requests)} passes a request, where ${formatNumber((passes - conflicts) / requests)} would do.`;
  if (opcodeFamily(listing.opcode[row]) === 'sharedAtomic')
    observation.advice = 'Lanes that update one address take turns: combine their values within the warp first.';
  return { ...observation, evidence: sentences(observation.evidence, where), pc: listing.pc[row] };
}

/** The share of its warps' lanes that a block has threads for. */
function filledShare({ launches }: KernelFacts): { threads: number; share: number } {
  const [x, y, z] = launches.costliest.launch?.block ?? [WARP_LANES, 1, 1];
  const threads = x * y * z;
  return { threads, share: threads / (Math.ceil(threads / WARP_LANES) * WARP_LANES) };
}

function partialWarps(facts: KernelFacts): Observation | undefined {
  const { threads, share } = filledShare(facts);
  if (!(share < DIVERGENT_LANE_SHARE)) return undefined;
  return {
    title: 'Blocks do not fill their warps',
    evidence: `A block has ${formatCount(threads, 'thread')}, so ${formatPercent(1 - share)} of its lanes never work.`,
    advice: 'Make the block size a multiple of 32.',
  };
}

function divergence(facts: KernelFacts): Observation | undefined {
  const { laneEfficiency } = facts.totals.metrics;
  if (laneEfficiency === undefined || !(laneEfficiency < DIVERGENT_LANE_SHARE * filledShare(facts).share))
    return undefined;
  const launch = facts.launches.costliest;
  const listing = launch.details?.listing;
  // A branch's lanes are those that take it, which says nothing about divergence.
  const idleLanes = ({ opcode, lanes, executions }: Listing, row: number): number =>
    lanes[row] === 0 || opcodeClass(opcode[row]) === 'Control' ? 0 : executions[row] * WARP_LANES - lanes[row];
  const worst = listing && worstRow(listing, (row) => idleLanes(listing, row));
  const knowsBlock = launch.launch?.block !== undefined;
  return {
    title: knowsBlock
      ? 'Divergence leaves lanes idle'
      : 'Divergence, or blocks that do not fill their warps, leave lanes idle',
    evidence: sentences(
      `An instruction has ${formatNumber(laneEfficiency * WARP_LANES)} of 32 lanes active on average.`,
      worst &&
        `No instruction loses more than ${instructionName(listing, worst.row)}, which averages ${formatNumber(listing.lanes[worst.row] / listing.executions[worst.row])}${inLaunch(facts, launch)}.`,
    ),
    advice: 'Give the lanes of a warp like work: sort or compact the items, or share one long item among the lanes.',
    pc: worst && listing.pc[worst.row],
  };
}

function localMemory({ totals, launches: { costliest } }: KernelFacts): Observation | undefined {
  const isLocal = (opcode: string): boolean => ['localLoad', 'localStore'].includes(opcodeFamily(opcode));
  const counts = Object.entries(totals.opcodes ?? {});
  const share =
    counts.length > 0
      ? sum(counts, ([opcode, count]) => (isLocal(opcode) ? count : 0)) / sum(counts, ([, count]) => count)
      : counter(costliest, 'spills') / (costliest.metrics.warpInstructions ?? NaN);
  if (!(share >= NOTABLE_LOCAL_SHARE)) return undefined;
  const listing = costliest.details?.listing;
  const worst = listing && worstRow(listing, (row) => (isLocal(listing.opcode[row]) ? listing.executions[row] : 0));
  const registers = costliest.launch?.registers;
  return {
    title: 'Values live in local memory',
    evidence: `${formatPercent(share)} of the instructions are LDL or STL${registers ? `, with ${registers} registers a thread` : ''}.`,
    advice:
      'These are spilled registers, or an array with a variable index. Allow more registers, or make the indices constant.',
    pc: worst && listing.pc[worst.row],
  };
}

export const CODE_RULES: Rule<KernelFacts>[] = [
  { rule: 'uncoalesced-access', kind: 'problem', view: 'memory', observe: uncoalesced },
  { rule: 'bank-conflicts', kind: 'problem', view: 'memory', observe: bankConflicts },
  { rule: 'divergence', kind: 'problem', view: 'instructions', observe: divergence },
  { rule: 'partial-warps', kind: 'problem', view: 'instructions', observe: partialWarps },
  { rule: 'local-memory', kind: 'problem', view: 'instructions', observe: localMemory },
];
