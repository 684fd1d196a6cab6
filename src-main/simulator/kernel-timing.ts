/** Turns what a launch has counted, and what sampling adds to that, into its result. */
import { sum } from '../../src-shared/collections';
import type { Diagnostic } from '../../src-shared/diagnostic';
import type { BlockSpans, Kernel, Listing, Timeline } from '../../src-shared/kernel';
import type { Metrics } from '../../src-shared/metrics';
import { listingOrder } from '../analysis/profile/kernel-profile';
import { Stall } from './codes';
import { caveatsOf } from './caveats';
import type { Gpu } from './config/parameters';
import type { LaunchRun } from './launch-run';
import { droopOf, dynamicEnergies, type Energies, hasEnergies, totalsOf, wattsOf, wattsOverTime } from './power/energy';
import { type Estimate, samplingOf } from './sampling/estimate';
import { tabulateStalls } from './statistics/stall-table';
import { timelineOf } from './statistics/timeline';
import { throughputsOf } from './statistics/throughput';
import { TRAFFIC_KEYS, type TrafficCounts } from './statistics/traffic';

/** What simulation adds to a kernel's profile. */
export interface KernelTiming
  extends Required<Pick<Kernel, 'stalls' | 'occupancy'>>, Pick<Kernel, 'sampling' | 'power'> {
  metrics: Metrics & Required<Pick<Metrics, 'cycles' | 'durationNs'>>;
  stallsByRow: NonNullable<Listing['stalls']>;
  timeline: Timeline;
  blocks: BlockSpans;
  /** Of plug-ins. */
  counters: Record<string, number>;
  diagnostics: Diagnostic[];
}

/** All that a launch did, timed or not. */
interface Work {
  traffic: TrafficCounts;
  energies: Energies;
  /** By operation. */
  executions: number[];
}

function trafficOf(traffic: TrafficCounts, skipped: Estimate[]): TrafficCounts {
  const totals = TRAFFIC_KEYS.map((key) => [key, traffic[key] + Math.round(sum(skipped, (each) => each.traffic[key]))]);
  return Object.fromEntries(totals) as TrafficCounts;
}

function metricsOf(
  launch: LaunchRun,
  skipped: Estimate[],
  slowedAt: number,
  work: Work,
  gpu: Gpu,
): KernelTiming['metrics'] {
  const { startCycle, endCycle, supply } = launch;
  const tenancies = [...launch.tenancies.values()];
  const skippedCycles = sum(skipped, ({ cycles }) => cycles);
  const latency = gpu['launch.latency'] + gpu['launch.latencyPerBlock'] * supply.blockCount;
  const cycles = latency + endCycle - startCycle + skippedCycles;
  const slowCycles =
    Math.max(0, endCycle - Math.max(slowedAt, startCycle)) +
    sum(skipped, (each) => (each.atCycle >= slowedAt ? each.cycles : 0));
  const smCycles = sum(tenancies, (each) => each.activeCycles) + sum(skipped, (each) => each.cycles * each.smCount);
  const warpCycles = launch.warpCycles + sum(skipped, (each) => each.warpCycles);
  const { traffic, energies, executions } = work;
  const activeCycles = Math.max(0, ...tenancies.map((each) => each.activeCycles)) + skippedCycles;
  const slowFactor = gpu['clocks.tensorFactor'] * (1 - droopOf(energies, activeCycles, gpu));
  const durationNs = ((cycles - slowCycles + slowCycles / slowFactor) * 1000) / gpu['clocks.coreMhz'];
  const { operations } = launch.program;
  return {
    cycles,
    activeCycles,
    durationNs,
    ...(smCycles > 0 && { achievedOccupancy: Math.min(1, warpCycles / (smCycles * gpu['sm.maxWarps'])) }),
    globalLoadSectorHits: traffic.l1SectorHits,
    l2ReadSectors: traffic.l2ReadSectors,
    l2ReadSectorHits: traffic.l2ReadSectors - traffic.l2ReadSectorMisses,
    l2WriteSectors: traffic.l2WriteSectors,
    dramBytesRead: traffic.dramBytesRead,
    dramBytesWritten: traffic.dramBytesWritten,
    ...throughputsOf({ operations, executions, traffic, cycles, durationNs, activeSmCycles: smCycles }, gpu),
  };
}

function withPower<Timing extends Omit<KernelTiming, 'counters'>>(
  timing: Timing,
  { energies, traffic }: Work,
  gpu: Gpu,
): Timing {
  const { metrics, timeline } = timing;
  if (!hasEnergies(gpu) || metrics.durationNs === 0) return timing;
  const power = wattsOf(energies, traffic.dramBytesRead + traffic.dramBytesWritten, metrics.durationNs, gpu);
  return {
    ...timing,
    power,
    metrics: { ...metrics, ...totalsOf(power, metrics.durationNs) },
    timeline: { ...timeline, powerW: wattsOverTime(power, metrics.cycles, timeline) },
  };
}

export function timingOf(
  launch: LaunchRun,
  skipped: Estimate[],
  slowedAt: number,
  gpu: Gpu,
): Omit<KernelTiming, 'counters'> {
  const { program, supply, spans, onChip } = launch;
  const timedTraffic = onChip.readCounts();
  const rows = program.operations.map(({ stalls }, index) => {
    if (skipped.length === 0) return stalls;
    return stalls.map((cycles, reason) => cycles + Math.round(sum(skipped, (each) => each.stalls[index]?.[reason])));
  });
  const { total, byInstruction } = tabulateStalls(listingOrder(supply.source.instructions).map((index) => rows[index]));
  const counts = trafficOf(timedTraffic, skipped);
  const executions = rows.map((row) => row[Stall.selected]);
  const work = { traffic: counts, executions, energies: dynamicEnergies(program.operations, executions, counts, gpu) };
  const metrics = metricsOf(launch, skipped, slowedAt, work, gpu);
  const timing = {
    metrics,
    stalls: total,
    occupancy: launch.residency.occupancy,
    stallsByRow: byInstruction,
    timeline: timelineOf(onChip.activityUntil(launch.endCycle), gpu['sm.count'] * gpu['sm.maxWarps'], skipped),
    blocks: spans.placed(supply.taken, skipped),
    ...(skipped.length > 0 && { sampling: samplingOf(skipped, launch.issued, metrics.cycles) }),
    diagnostics: caveatsOf(launch),
  };
  return withPower(timing, work, gpu);
}
