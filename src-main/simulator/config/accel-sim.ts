/** Turns Accel-Sim's options into this model's parameters, so that the same machine is simulated. */
import type { Diagnostic } from '../../../src-shared/diagnostic';
import type { Configuration } from '../../../src-shared/run';
import type { AccelSimOptions } from './accel-sim-options';
import { assign } from './check';
import { type Gpu, MAX_SUB_CORE_WARPS, type ParameterKey } from './parameters';

/** Accel-Sim's operand collection and write-back, which its latencies leave out. */
const PIPELINE_CYCLES = 5;
/** Its queues and crossbar, there and back. */
const CROSSBAR_CYCLES = 20;
/** Opening a row and reading it, where it models DRAM timing. */
const DRAM_ACCESS_CLOCKS = 30;

/** Mechanisms of real cards that Accel-Sim does not have. */
const ABSENT: Partial<Gpu> = {
  'clocks.tensorFactor': 1,
  'launch.blockLatency': 1,
  'launch.blockInterval': 0,
  'launch.latency': 0,
  'launch.warpLatency': 0,
  'branch.predicateLatency': 1,
  'branch.latency': 1,
  'branch.takenLatency': 4,
  'branch.divergenceLatency': 0,
  'barrier.latency': 2,
  'barrier.interval': 0,
  'fetch.perfect': false,
  'shared.reservedBytes': 0,
  'l2.partitions': 1,
  'l2.latencySpread': 0,
  'l2.mergedReads': 1,
  'interconnect.clusterBytesPerCycle': 1_000_000,
  'dram.accessBytes': 32,
  'dram.refreshNs': 0,
};

const SCHEDULERS: Record<string, Gpu['sm.scheduler']> = { lrr: 'lrr', rrr: 'lrr', gto: 'gto', old: 'oldest' };
const CACHE = /^(?:[NS]:)?(\d+):(\d+):(\d+),([LF]):/i;

class Translation {
  readonly values: Configuration = { ...ABSENT };
  readonly notes: string[] = [];

  constructor(private readonly options: AccelSimOptions) {}

  /** Options that the files leave out keep the preset's values. */
  private set(key: ParameterKey, value: number | string | boolean | undefined, option: string): void {
    if (value !== undefined && !Number.isNaN(value)) assign(this.values, key, value, this.options.placeOf(option));
  }

  private copy(key: ParameterKey, option: string, convert = (value: number): number => value): void {
    const value = this.options.number(option);
    if (value !== undefined) this.set(key, convert(value), option);
  }

  private copyFlag(key: ParameterKey, option: string): void {
    this.set(key, this.options.flag(option), option);
  }

  private number(option: string, otherwise = NaN): number {
    return this.options.number(option) ?? otherwise;
  }

  private cache(option: string): { bytes: number; ways: number; replacement: string } | undefined {
    const text = this.options.text(option);
    if (text === undefined || text.toLowerCase() === 'none') return undefined;
    const [, sets, lineBytes, ways, policy] =
      CACHE.exec(text) ?? this.options.fail(option, 'a cache such as S:4:128:64,L:T:m:L:L');
    const replacement = policy.toUpperCase() === 'F' ? 'fifo' : 'lru';
    return { bytes: Number(sets) * Number(lineBytes) * Number(ways), ways: Number(ways), replacement };
  }

  clocks(): void {
    const option = 'gpgpu_clock_domains';
    const [core, interconnect, l2, dram] = this.options.numbers(option, 4) ?? [];
    const portBytes = (32 * interconnect) / core;
    this.set('clocks.coreMhz', core, option);
    this.set('clocks.l2Mhz', l2, option);
    this.set('clocks.dramMhz', dram, option);
    this.set('interconnect.readBytesPerCycle', portBytes, option);
    this.set('interconnect.writeBytesPerCycle', portBytes, option);
    this.copy('launch.latency', 'gpgpu_kernel_launch_latency');
    this.copy('launch.blockInterval', 'gpgpu_tb_launch_latency');
  }

  cores(): void {
    this.copy('sm.count', 'gpgpu_n_clusters', (clusters) => clusters * this.number('gpgpu_n_cores_per_cluster', 1));
    this.copy('sm.subCores', 'gpgpu_num_sched_per_core');
    this.copy('sm.maxBlocks', 'gpgpu_shader_cta');
    this.copy('sm.registers', 'gpgpu_shader_registers');
    const scheduler = this.options.text('gpgpu_scheduler')?.toLowerCase();
    const isKnown = scheduler === undefined || Object.hasOwn(SCHEDULERS, scheduler);
    if (!isKnown) this.notes.push(`the scheduler ${scheduler} is simulated as gto`);
    this.set('sm.scheduler', isKnown ? SCHEDULERS[scheduler ?? 'gto'] : 'gto', 'gpgpu_scheduler');
    this.copyFlag('fetch.perfect', 'gpgpu_perfect_inst_const_cache');
  }

  warps(): void {
    const option = 'gpgpu_shader_core_pipeline';
    const text = this.options.text(option);
    if (text === undefined) return;
    const warps = Math.floor(parseInt(text) / 32) || this.options.fail(option, 'threads and warp size, as in 2048:32');
    const most = MAX_SUB_CORE_WARPS * Number(this.values['sm.subCores'] ?? Infinity);
    if (warps > most) this.notes.push(`an SM holds ${most} warps, ${MAX_SUB_CORE_WARPS} a scheduler, and not ${warps}`);
    this.set('sm.maxWarps', Math.min(warps, most), option);
  }

  pipes(): void {
    const units = { sp: 'fp32', int: 'integer', dp: 'fp64', sfu: 'special' } as const;
    for (const [theirs, ours] of Object.entries(units)) {
      const option = `trace_opcode_latency_initiation_${theirs}`;
      const [latency, interval] = this.options.numbers(option, 2) ?? [];
      this.set(`${ours}.latency`, latency + PIPELINE_CYCLES, option);
      this.set(`${ours}.interval`, interval, option);
      if (ours === 'integer') this.set('special.registerLatency', latency + PIPELINE_CYCLES, option);
      if (ours === 'integer') this.set('constant.latency', latency + PIPELINE_CYCLES, option);
      if (ours === 'fp32') this.set('fp16.latency', latency + PIPELINE_CYCLES, option);
    }
    if (this.values['fp32.latency'] === undefined) {
      this.notes.push("with no trace.config, the arithmetic pipes are the preset's");
    }
    const tensor = 'trace_opcode_latency_initiation_spec_op_3';
    this.set('tensor.latency', (this.options.numbers(tensor, 2)?.[0] ?? NaN) + PIPELINE_CYCLES, tensor);
  }

  firstLevel(): void {
    const option = 'gpgpu_cache:dl1';
    const cache = this.cache(option);
    const sharedBytes = this.number('gpgpu_shmem_size');
    const unified = this.options.flag('gpgpu_adaptive_cache_config')
      ? this.number('gpgpu_unified_l1d_size') * 1024
      : NaN;
    const skipped = this.options.flag('gpgpu_gmem_skip_l1d') || this.options.text(option)?.toLowerCase() === 'none';
    this.set('shared.sizeBytes', sharedBytes, 'gpgpu_shmem_size');
    this.set('l1.sizeBytes', unified || cache?.bytes, option);
    this.set('l1.holdsShared', Boolean(unified), option);
    this.set('l1.ways', cache?.ways, option);
    this.set('l1.replacement', cache?.replacement, option);
    this.set('l1.enabled', !skipped, option);
    this.copy('l1.latency', 'gpgpu_l1_latency', (cycles) => cycles + PIPELINE_CYCLES);
    this.copy('shared.latency', 'gpgpu_smem_latency', (cycles) => cycles + PIPELINE_CYCLES);
  }

  memory(): void {
    const option = 'gpgpu_cache:dl2';
    const cache = this.cache(option);
    const slices = this.number('gpgpu_n_mem') * this.number('gpgpu_n_sub_partition_per_mchannel', 1);
    const { 'clocks.coreMhz': coreMhz, 'clocks.dramMhz': dramMhz, 'l1.latency': l1Latency = 0 } = this.values as Gpu;
    if (!cache) this.notes.push("the model always has an L2, here of the preset's size");
    this.set('l2.slices', slices, 'gpgpu_n_mem');
    this.set('l2.sizeBytes', cache && cache.bytes * slices, option);
    this.set('l2.ways', cache?.ways, option);
    this.set('l2.replacement', cache?.replacement, option);
    this.set('l2.bytesPerClock', 32, option);
    this.set('l2.mapping', this.number('gpgpu_memory_partition_indexing', 0) === 0 ? 'linear' : 'hashed', option);
    this.copy('l2.latency', 'gpgpu_l2_rop_latency', (cycles) => cycles + l1Latency + CROSSBAR_CYCLES);
    this.copyFlag('launch.coldCaches', 'gpgpu_flush_l2_cache');
    this.copy('dram.channels', 'gpgpu_n_mem');
    const transfers = this.number('gpgpu_n_mem_per_ctrlr', 1) * this.number('dram_data_command_freq_ratio', 2);
    this.copy('dram.bytesPerClock', 'gpgpu_dram_buswidth', (width) => width * transfers);
    const accessNs = this.options.flag('gpgpu_simple_dram_model') ? 0 : (1000 * DRAM_ACCESS_CLOCKS) / dramMhz;
    this.copy('dram.latencyNs', 'dram_latency', (cycles) => Math.round((1000 * cycles) / coreMhz + accessNs));
  }
}

/** The SM number that the options describe, or 0. */
export function architectureOf(options: AccelSimOptions): number {
  const part = (name: string): number => options.number(`gpgpu_compute_capability_${name}`) ?? 0;
  return 10 * part('major') + part('minor');
}

export function translate(options: AccelSimOptions): { values: Configuration; diagnostics: Diagnostic[] } {
  const translation = new Translation(options);
  translation.clocks();
  translation.cores();
  translation.warps();
  translation.pipes();
  translation.firstLevel();
  translation.memory();
  const unused = options.unused().map((name) => `-${name}`);
  const notes = [...translation.notes];
  if (unused.length > 0) notes.push(`${unused.length} Accel-Sim options have no effect here: ${unused.join(' ')}`);
  const diagnostic: Diagnostic = { severity: 'info', code: 'options-ignored', message: notes.join('; ') };
  return { values: translation.values, diagnostics: notes.length > 0 ? [diagnostic] : [] };
}
