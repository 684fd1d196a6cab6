/** What bounds a kernel that was measured or simulated. */
import { maxBy, sum } from '../collections';
import { formatCount, formatNumber, formatPercent, formatValue } from '../format';
import type { Kernel } from '../kernel';
import { opcodeClass } from '../opcodes';
import { STALL_REASON_KEYS, type StallReason } from '../stalls';
import { type Observation, type Rule, sentences } from './finding';
import { inLaunch, instructionName, type KernelFacts, worstRow } from './kernel-facts';

/** Ramp-up, refresh and bank conflicts keep real kernels from a peak; past this share little is left to gain. */
const SATURATED_SHARE = 0.6;
const DOMINANT_STALL_SHARE = 0.4;
/** In a longer launch, time with no resident warp is not overhead but stores or atomics that are still draining. */
const SHORT_LAUNCH_CYCLES = 10_000;
const FEW_WARPS_PER_SM = 16;
/** The setting that holds the number of SMs. */
const SM_COUNT_KEY = /^(sm\.count|device\.multiprocessor_count)$/;

/** The time in which there was work on the GPU, where that is known. */
function busySeconds({ metrics: { durationNs = NaN, activeCycles, cycles } }: Kernel): number {
  const isShort = activeCycles && cycles && cycles - activeCycles < SHORT_LAUNCH_CYCLES;
  return (durationNs / 1e9) * (isShort ? Math.min(1, activeCycles / cycles) : 1);
}

/** NaN where the run does not tell. */
function dramUse({ run, launches: { costliest } }: KernelFacts): { rate: number; share: number } {
  const { dramBytesRead = NaN, dramBytesWritten = 0 } = costliest.metrics;
  const rate = (dramBytesRead + dramBytesWritten) / busySeconds(costliest);
  return { rate, share: rate / (run.provenance.peaks?.dramBytesPerSecond ?? NaN) };
}

function launchBound({ totals: { metrics, calls } }: KernelFacts): Observation | undefined {
  const { cycles = NaN, activeCycles = NaN } = metrics;
  if (!(cycles / calls < SHORT_LAUNCH_CYCLES && activeCycles < cycles / 2)) return undefined;
  return {
    title: 'Launching takes longer than the work',
    evidence: `A launch takes ${formatValue(cycles / calls, 'cycles')} on average, and has warps running for ${formatPercent(activeCycles / cycles)} of them.`,
    advice: 'Fuse it with its neighbours, give it more work, or launch it from a CUDA graph.',
  };
}

function dramBound(facts: KernelFacts): Observation | undefined {
  const { rate, share } = dramUse(facts);
  if (!(share >= SATURATED_SHARE)) return undefined;
  const peak = formatValue(rate / share, 'bytes/s');
  return {
    title: 'Bound by DRAM bandwidth',
    evidence: `While it runs${inLaunch(facts, facts.launches.costliest)}, it moves ${formatValue(rate, 'bytes/s')}: ${formatPercent(share)} of the peak of ${peak}.`,
    advice: 'Only moving fewer bytes will help: fuse kernels, use narrower types, or reuse data while it is in cache.',
  };
}

function computeBound({ run, launches: { costliest } }: KernelFacts): Observation | undefined {
  const { peaks } = run.provenance;
  const usesTensorCores = Object.keys(costliest.opcodes ?? {}).some((opcode) => opcodeClass(opcode) === 'Tensor');
  const peak = (usesTensorCores ? peaks?.tensorFlopsPerSecond : peaks?.flopsPerSecond) ?? NaN;
  const rate = (costliest.metrics.flops ?? NaN) / busySeconds(costliest);
  if (!(rate / peak >= SATURATED_SHARE)) return undefined;
  return {
    title: 'Bound by arithmetic',
    evidence: `While it runs, it does ${formatNumber(rate)} floating-point operations a second: ${formatPercent(rate / peak)} of the ${usesTensorCores ? "tensor cores' " : ''}peak.`,
    advice: 'Only fewer or cheaper operations will help: a better algorithm, or lower precision.',
  };
}

// prettier-ignore
const STALLS: Partial<Record<StallReason, [title: string, activity: string, advice: string]>> = {
  longScoreboard: ['Waits for global memory', 'waiting for global or local memory', 'Keep more accesses in flight, with more warps or with independent loads issued early, or make fewer.'],
  shortScoreboard: ['Waits for shared memory or special functions', 'waiting for shared memory, shuffles or special functions', 'Put independent work between such an instruction and the use of its result.'],
  wait: ['Waits on chains of dependent instructions', 'waiting for the result of the instruction before', 'Interleave independent chains, or run more warps.'],
  mathPipeThrottle: ['Bound by an arithmetic pipe', 'waiting for a busy arithmetic pipe', 'Move work to other pipes, or use cheaper operations.'],
  notSelected: ['Bound by instruction issue', 'ready, while the scheduler issues another warp', 'More warps will not help; only fewer instructions will.'],
  lgThrottle: ['Bound by the rate of global accesses', 'waiting for room in the queue of global accesses', 'Make fewer and wider accesses.'],
  mioThrottle: ['Bound by the rate of shared-memory or special instructions', 'waiting for room in their queue', 'Make fewer and wider shared accesses, remove bank conflicts, or use fewer special functions.'],
  texThrottle: ['Bound by the texture queue', 'waiting for room in the texture queue', 'Make fewer and wider fetches.'],
  barrier: ['Waits at barriers', 'waiting for the rest of their block', 'Even out the work before each barrier, or use smaller blocks.'],
  membar: ['Waits on memory fences', 'waiting for a fence', 'Use fewer fences, or ones of narrower scope.'],
  drain: ['Waits for its stores to drain', 'waiting for their stores after they have exited', 'Coalesce the stores, or make fewer.'],
  noInstruction: ['Waits for instructions', 'waiting for an instruction to be fetched', 'Unroll and inline less, so that the hot code fits the instruction cache.'],
  imcMiss: ['Waits for constants', 'waiting for the constant cache', 'A longer launch would spread the cost of its first misses.'],
  gmma: ['Bound by warpgroup matrix products', 'waiting for the tensor cores', 'Overlap other work with them, or use lower precision.'],
};

function stallBound(facts: KernelFacts): Observation | undefined {
  const { stalls, metrics } = facts.totals;
  const reason = maxBy(STALL_REASON_KEYS, (key) => stalls?.[key] ?? 0) ?? 'misc';
  const share = (stalls?.[reason] ?? 0) / sum(STALL_REASON_KEYS, (key) => stalls?.[key]);
  const [title, activity, advice] = STALLS[reason] ?? [];
  if (!title || !(share >= DOMINANT_STALL_SHARE)) return undefined;
  const listing = facts.launches.costliest.details?.listing;
  const worst = listing && worstRow(listing, (row) => listing.stalls?.[reason]?.[row] ?? 0);
  const dramShare = reason === 'longScoreboard' ? dramUse(facts).share : NaN;
  const evidence = sentences(
    `Warps spend ${formatPercent(share)} of their time ${activity}.`,
    worst && `${formatPercent(worst.share)} of that is before ${instructionName(listing, worst.row)}.`,
    dramShare >= 0 && `DRAM runs at ${formatPercent(dramShare)} of its peak, so its bandwidth is not the limit.`,
    metrics.achievedOccupancy !== undefined && `Occupancy is ${formatPercent(metrics.achievedOccupancy)}.`,
  );
  return { title, evidence, advice, pc: worst && listing.pc[worst.row] };
}

/** NaN where the run does not tell. */
function gridOf({ run, launches: { costliest } }: KernelFacts): { blocks: number; sms: number } {
  const [x, y, z] = costliest.launch?.grid ?? [NaN, NaN, NaN];
  const setting = Object.entries(run.provenance.configuration ?? {}).find(([key]) => SM_COUNT_KEY.test(key));
  return { blocks: x * y * z, sms: Number(setting?.[1]) };
}

function smallGrid(facts: KernelFacts): Observation | undefined {
  const { blocks, sms } = gridOf(facts);
  if (!(blocks < sms * SATURATED_SHARE)) return undefined;
  return {
    title: 'The grid is too small for the GPU',
    evidence: `It has ${formatCount(blocks, 'block')} for ${sms} SMs, so at least ${formatPercent(1 - blocks / sms)} of them stay idle.`,
    advice: 'Split the work into more blocks, or run other kernels beside it.',
  };
}

function limitedOccupancy(facts: KernelFacts): Observation | undefined {
  const { occupancy } = facts.launches.costliest;
  const { blocks, sms } = gridOf(facts);
  const isHeldBack = occupancy && occupancy.limit !== 'warps' && blocks > sms * occupancy.blocksPerSm;
  if (!isHeldBack || occupancy.warpsPerSm > FEW_WARPS_PER_SM || dramBound(facts) || computeBound(facts))
    return undefined;
  const { limit, blocksPerSm, warpsPerSm } = occupancy;
  return {
    title: `Occupancy is limited by ${limit}`,
    evidence: `An SM holds ${formatCount(blocksPerSm, 'block')}, or ${formatCount(warpsPerSm, 'warp')}, while more of the ${formatNumber(blocks)} blocks wait.`,
    advice: limit === 'blocks' ? 'Use larger blocks.' : `Have each block use less of the SM's ${limit}.`,
  };
}

/** Only the first of these that applies is reported: the stalls of a kernel at a ceiling are a symptom of that. */
export const LIMIT_RULES: Rule<KernelFacts>[] = [
  { rule: 'launch-bound', kind: 'limit', view: 'timing', observe: launchBound },
  { rule: 'dram-bound', kind: 'limit', view: 'timing', observe: dramBound },
  { rule: 'compute-bound', kind: 'limit', view: 'timing', observe: computeBound },
  { rule: 'stall-bound', kind: 'limit', view: 'timing', observe: stallBound },
];

export const LAUNCH_RULES: Rule<KernelFacts>[] = [
  { rule: 'small-grid', kind: 'problem', view: 'timing', observe: smallGrid },
  { rule: 'limited-occupancy', kind: 'problem', view: 'timing', observe: limitedOccupancy },
];
