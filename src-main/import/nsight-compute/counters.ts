/** What Nsight Compute's counters mean, under their own names and under the labels of its details page. */
import type { Kernel, OccupancyLimit } from '../../../src-shared/kernel';
import { type MetricKey, METRICS, type Metrics } from '../../../src-shared/metrics';
import type { DevicePeaks, Extra } from '../../../src-shared/run';
import { STALL_REASON_KEYS, type StallCycles, type StallReason } from '../../../src-shared/stalls';
import type { Counters } from '../common/extras';
import { productOf, sumOf } from '../common/unknowns';

/**
 * The first that a file has is used; names without dots are those of 2019. Thread instructions are those whose predicate
 * held, as in traces and simulators.
 */
// prettier-ignore
const SOURCES: Partial<Record<MetricKey, string[]>> = {
  durationNs: ['Duration', 'gpu__time_duration.sum', 'gpu__time_duration', 'gpu__time_duration.avg'],
  cycles: ['Elapsed Cycles', 'gpc__cycles_elapsed.max', 'gpc__elapsed_cycles_max', 'sm__cycles_elapsed.max', 'gpc__cycles_elapsed.avg', 'gpc__elapsed_cycles_avg', 'sm__cycles_elapsed.avg', 'smsp__cycles_elapsed.max', 'smsp__cycles_elapsed.avg'],
  activeCycles: ['sm__cycles_active.max'],
  warpInstructions: ['Executed Instructions', 'smsp__inst_executed.sum', 'smsp__inst_executed_sum', 'sm__inst_executed.sum', 'inst_executed', 'smsp__sass_inst_executed.sum', 'sm__sass_inst_executed.sum'],
  threadInstructions: ['smsp__thread_inst_executed_pred_on.sum', 'sm__thread_inst_executed_pred_on.sum', 'smsp__thread_inst_executed.sum', 'sm__thread_inst_executed.sum', 'thread_inst_executed_true'],
  achievedOccupancy: ['Achieved Occupancy', 'sm__warps_active.avg.pct_of_peak_sustained_active', 'sm__active_warps_avg_per_active_cycle_pct'],
  globalLoadRequests: ['l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum'],
  globalLoadSectors: ['l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum'],
  globalLoadSectorHits: ['l1tex__t_sectors_pipe_lsu_mem_global_op_ld_lookup_hit.sum'],
  globalStoreRequests: ['l1tex__t_requests_pipe_lsu_mem_global_op_st.sum'],
  globalStoreSectors: ['l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum'],
  sharedBankConflicts: ['l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum'],
  l2ReadSectors: ['lts__t_sectors_srcunit_tex_op_read.sum'],
  l2ReadSectorHits: ['lts__t_sectors_srcunit_tex_op_read_lookup_hit.sum'],
  dramBytesRead: ['dram__bytes_read.sum', 'dram__bytes_op_read.sum', 'dram__read_bytes'],
  dramBytesWritten: ['dram__bytes_write.sum', 'dram__bytes_op_write.sum', 'dram__write_bytes'],
};

/** These stay among the extras too, where scripts look for them. */
// prettier-ignore
const COPIED: Partial<Record<MetricKey, string[]>> = {
  sharedLoadWavefronts: ['l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum', 'smsp__sass_l1tex_data_pipe_lsu_wavefronts_mem_shared_op_ld.sum'],
  sharedStoreWavefronts: ['l1tex__data_pipe_lsu_wavefronts_mem_shared_op_st.sum', 'smsp__sass_l1tex_data_pipe_lsu_wavefronts_mem_shared_op_st.sum'],
  l2WriteSectors: ['lts__t_sectors_srcunit_tex_op_write.sum'],
  smThroughput: ['Compute (SM) Throughput', 'SM [%]', 'sm__throughput.avg.pct_of_peak_sustained_elapsed'],
  l1Throughput: ['L1/TEX Cache Throughput', 'SOL L1/TEX Cache', 'l1tex__throughput.avg.pct_of_peak_sustained_active'],
  l2Throughput: ['L2 Cache Throughput', 'SOL L2 Cache', 'lts__throughput.avg.pct_of_peak_sustained_elapsed'],
  dramThroughput: ['DRAM Throughput', 'SOL DRAM', 'gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed', 'dram__throughput.avg.pct_of_peak_sustained_elapsed'],
  l2InputBusy: ['lts__xbar2lts_cycles_active.avg.pct_of_peak_sustained_elapsed'],
  l2OutputBusy: ['lts__lts2xbar_cycles_active.avg.pct_of_peak_sustained_elapsed'],
};

const IN_CATALOGUE = new Set(Object.values(SOURCES).flat());
const COUNT = /\.sum$|_sum$|^(inst_executed|Issued Instructions|Branch Instructions|Threads|Total .* Cycles)$/;
const LANES_PER_INSTRUCTION = [
  'Avg. Not Predicated Off Threads Per Warp',
  'smsp__thread_inst_executed_pred_on_per_inst_executed.ratio',
];
/** A half-precision instruction works on a pair. */
const FLOPS_PER_INSTRUCTION = { fadd: 1, fmul: 1, ffma: 2, dadd: 1, dmul: 1, dfma: 2, hadd: 2, hmul: 2, hfma: 4 };
const SECTOR_BYTES = 32;
const EXTREME = /\.(min|max)$|^(Elapsed Cycles|Duration|gpu__time_duration|Grid Size|Block Size)$|^launch__/;
/** Units that cannot be split. A time in nanoseconds is as the clock gave it. */
const WHOLE_UNIT = /^(inst|cycle|sector|request|byte|block|thread|warp|ns(econd)?|)$/i;

/** FP32 lanes of an SM where they are not 128, by compute capability. */
const NARROW_SMS = new Map([60, 70, 72, 75, 80].map((capability) => [capability, 64]));

const lettersOf = (name: string): string => name.toLowerCase().replaceAll(/[^a-z\d]/g, '');
const BY_LETTERS = new Map(
  [SOURCES, COPIED]
    .flatMap((table) => Object.values(table).flat())
    .filter((name) => name.includes('__'))
    .map((name) => [lettersOf(name), name]),
);

/** The counter that gives a metric, where a heading has its letters but is spelt as words. */
export function counterMeantBy(heading: string): string | undefined {
  return heading.includes('__') ? undefined : BY_LETTERS.get(lettersOf(heading));
}

/** Whether a counter adds up over launches. */
export function isCount(name: string): boolean {
  return COUNT.test(name);
}

/** Whether one launch's value must be a whole number. */
export function isWholeNumber(name: string, unit = ''): boolean {
  return WHOLE_UNIT.test(unit) && (isCount(name) || EXTREME.test(name)) && !name.includes('_per_');
}

/** Whether a summary's average of the counter, times the launches, is their total. */
export function scalesWithLaunches(name: string, unit: string | undefined): boolean {
  return isCount(name) || (IN_CATALOGUE.has(name) && unit !== '%');
}

/** The counters that no metric was taken from. */
export function remainderOf(counters: Counters): [string, Extra][] {
  const used = new Set(Object.values(SOURCES).map((names) => names.find((name) => counters.has(name))));
  return [...counters].filter(([name]) => !used.has(name));
}

export function firstOf(counters: Counters, ...names: string[]): number | undefined {
  return names.map((name) => counters.get(name)?.value).find((value) => value !== undefined);
}

/** The usual recipe for a roofline collects cycles and the clock, and no duration. */
function durationOfCycles(counters: Counters): number | undefined {
  for (const name of ['gpc__cycles_elapsed.avg', 'sm__cycles_elapsed.avg', 'smsp__cycles_elapsed.avg']) {
    const [cycles, hertz] = [firstOf(counters, name), firstOf(counters, `${name}.per_second`)];
    if (cycles !== undefined && hertz) return (cycles / hertz) * 1e9;
  }
  return undefined;
}

function flopsOf(counters: Counters): number | undefined {
  const terms = Object.entries(FLOPS_PER_INSTRUCTION).flatMap(([operation, flops]) => {
    const names = ['smsp', 'sm'].map((unit) => `${unit}__sass_thread_inst_executed_op_${operation}_pred_on.sum`);
    const perCycle = firstOf(counters, `${names[0]}.per_cycle_elapsed`);
    const seconds = productOf(firstOf(counters, 'gpu__time_duration.sum'), 1e-9);
    // The roofline section gives only rates.
    const count =
      firstOf(counters, ...names) ??
      productOf(perCycle, firstOf(counters, 'smsp__cycles_elapsed.avg.per_second'), seconds);
    return productOf(count, flops) ?? [];
  });
  // These counters leave out the tensor cores, so they are not the total where those worked.
  // The compiler sends moves down the tensor pipe too, so counts of tensor operations tell best where there are any.
  const operations = [...counters].filter(([name]) => /ops_path_tensor\w*\.sum$/.test(name));
  const pipe = [...counters].filter(([name]) => name.includes('pipe_tensor') && !name.endsWith('peak_sustained'));
  const usesTensorCores = (operations.length > 0 ? operations : pipe).some(([, { value }]) => value > 0);
  return terms.length > 0 && !usesTensorCores ? Math.round(sumOf(...terms) ?? NaN) : undefined;
}

export function metricsOf(counters: Counters): Metrics {
  const stated = Object.entries({ ...SOURCES, ...COPIED }).map(([key, names]) => {
    const value = firstOf(counters, ...names);
    return [key, METRICS[key as MetricKey].unit === 'fraction' ? productOf(value, 1 / 100) : value];
  });
  const metrics = Object.fromEntries(stated) as Metrics;
  const conflicts = ['ld', 'st'].map((op) =>
    firstOf(counters, `l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_${op}.sum`),
  );
  metrics.cycles &&= Math.round(metrics.cycles);
  metrics.durationNs ??= durationOfCycles(counters);
  const atomics = ['atom', 'red'].map((op) => firstOf(counters, `lts__t_sectors_srcunit_tex_op_${op}.sum`) ?? 0);
  metrics.l2WriteSectors = sumOf(metrics.l2WriteSectors, ...atomics);
  metrics.sharedBankConflicts ??= sumOf(...conflicts);
  metrics.dramBytesRead ??= productOf(firstOf(counters, 'dram__sectors_read.sum'), SECTOR_BYTES);
  metrics.dramBytesWritten ??= productOf(firstOf(counters, 'dram__sectors_write.sum'), SECTOR_BYTES);
  metrics.flops = flopsOf(counters);
  const lanes = firstOf(counters, ...LANES_PER_INSTRUCTION);
  metrics.threadInstructions ??= Math.round(productOf(lanes, metrics.warpInstructions) ?? NaN);
  if (!metrics.threadInstructions) metrics.laneEfficiency = productOf(lanes, 1 / 32);
  if (metrics.dramBytesRead === undefined) {
    metrics.dramBandwidth =
      firstOf(counters, 'dram__bytes.sum.per_second', 'Memory Throughput (bytes/s)') ??
      productOf(firstOf(counters, 'dram__bytes.sum'), metrics.durationNs && 1e9 / metrics.durationNs);
  }
  return metrics;
}

/** `Stall LG Throttle` for `lgThrottle`. */
function stallLabelOf(reason: StallReason): string {
  const words = reason.replace(/[A-Z]/g, ' $&').replace(/^(lg|mio|imc|gmma|.)/, (start) => start.toUpperCase());
  return reason === 'selected' ? words : `Stall ${words}`;
}

/** The tool gives the warp-cycles of each reason per instruction issued. */
export function stallsOf(counters: Counters, warpInstructions: number | undefined): StallCycles | undefined {
  const issued = firstOf(counters, 'smsp__inst_issued.sum', 'Issued Instructions') ?? warpInstructions;
  const stalls = STALL_REASON_KEYS.flatMap((reason) => {
    const own = `smsp__average_warps_issue_stalled_${reason.replace(/[A-Z]/g, '_$&').toLowerCase()}_per_issue_active.ratio`;
    const cycles = productOf(firstOf(counters, own, stallLabelOf(reason)), issued);
    return cycles === undefined ? [] : [[reason, Math.round(cycles)] as const];
  });
  return stalls.length > 0 ? Object.fromEntries(stalls) : undefined;
}

const BLOCK_LIMITS: [OccupancyLimit, ...names: string[]][] = [
  ['warps', 'launch__occupancy_limit_warps', 'Block Limit Warps'],
  ['blocks', 'launch__occupancy_limit_blocks', 'Block Limit SM'],
  ['registers', 'launch__occupancy_limit_registers', 'Block Limit Registers'],
  ['shared memory', 'launch__occupancy_limit_shared_mem', 'Block Limit Shared Mem'],
];

/** The tool gives the blocks that each resource has room for. */
export function occupancyOf(counters: Counters): Kernel['occupancy'] {
  const limits = BLOCK_LIMITS.map(([limit, ...names]) => ({ limit, blocksPerSm: firstOf(counters, ...names) ?? NaN }));
  const threads = firstOf(counters, 'launch__block_size', 'Block Size');
  if (!threads || !limits.every(({ blocksPerSm }) => blocksPerSm > 0)) return undefined;
  const least = limits.reduce((a, b) => (b.blocksPerSm < a.blocksPerSm ? b : a));
  return { ...least, warpsPerSm: least.blocksPerSm * Math.ceil(threads / 32) };
}

/** From the device's attributes, which only the raw page has. Their clocks are in kHz. */
export function peaksOf(attribute: (name: string) => number | undefined): DevicePeaks | undefined {
  const capability = sumOf(productOf(attribute('compute_capability_major'), 10), attribute('compute_capability_minor'));
  const lanes = capability && (NARROW_SMS.get(capability) ?? 128);
  const flopsPerSecond = productOf(attribute('multiprocessor_count'), lanes, 2, attribute('clock_rate'), 1e3);
  const dramBytesPerSecond = productOf(
    attribute('memory_clock_rate'),
    1e3,
    2,
    attribute('global_memory_bus_width'),
    1 / 8,
  );
  return flopsPerSecond && dramBytesPerSecond ? { flopsPerSecond, dramBytesPerSecond } : undefined;
}
