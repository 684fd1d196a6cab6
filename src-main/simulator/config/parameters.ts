/** The schema of a GPU: every value that a preset holds and `--set` can change. Times are SM cycles unless named. */
import type { GpuParameter } from '../../../src-shared/gpu';
import { BUILT_IN } from '../policies/built-in';

/** `example` carries the value's type, and is never set. */
type Parameter<Value> = Omit<GpuParameter, 'key'> & { example?: Value };

const KIB = 1024;
const MIB = KIB * KIB;

function integer(min: number, max: number, description: string): Parameter<number> {
  return { type: 'integer', min, max, description };
}

function number(min: number, max: number, description: string): Parameter<number> {
  return { type: 'number', min, max, description };
}

function cycles(description: string, min = 0): Parameter<number> {
  return integer(min, 100_000, description);
}

function flag(description: string): Parameter<boolean> {
  return { type: 'boolean', description };
}

function choice<Name extends string>(names: readonly Name[], description: string): Parameter<Name> {
  return { type: 'choice', choices: [...names], description };
}

/** Whole numbers with slashes between them, as commas separate the values of a sweep. */
function list(description: string): Parameter<string> {
  return { type: 'list', description };
}

const rate = (of: string): Parameter<number> => number(0, 64, `Rate of ${of} products over FP16's; 0 if it has none`);
const energy = (of: string): Parameter<number> => number(0, 1_000_000, `Picojoules of ${of}`);
const latency = (of: string): Parameter<number> => cycles(`Cycles from issue to result of ${of}`, 1);
const interval = (of: string): Parameter<number> => integer(1, 1024, `Cycles between ${of} on a sub-core`);

export const PARAMETERS = {
  'clocks.coreMhz': number(10, 20_000, 'SM clock'),
  'clocks.tensorFactor': number(0.1, 1, 'Share of the SM clock that is left once a kernel has used tensor cores'),
  'clocks.droopFromPj': number(0, 1_000_000, 'Energy of an SM in a cycle, above which that clock sags further'),
  'clocks.droopPerNj': number(0, 1, 'Share of the clock that is lost for each nanojoule more'),
  'clocks.l2Mhz': number(10, 20_000, 'L2 clock'),
  'clocks.dramMhz': number(10, 40_000, 'DRAM clock'),

  'launch.coldCaches': flag('Empty every cache before each kernel, as Nsight Compute does'),
  'launch.traceStreams': flag("Let a recorded trace's streams overlap, though it does not say where the host waited"),
  'launch.latency': integer(0, 1_000_000, 'Cycles that a launch takes besides running its blocks'),
  'launch.latencyPerBlock': cycles('Further such cycles for each block of the grid, as Accel-Sim counts them'),
  'launch.blockInterval': number(0, 1000, 'Cycles between block launches, over the whole GPU'),
  'launch.blockLatency': cycles("Cycles from a block's end to the start of the one that replaces it"),

  'launch.warpLatency': cycles("Cycles from a warp's start until it has fetched its first instruction"),

  'sm.count': integer(1, 2048, 'Streaming multiprocessors'),
  'sm.clusters': integer(1, 2048, 'Clusters (GPCs), whose SMs share an instruction cache and a path to L2'),
  'sm.subCores': integer(1, 16, 'Sub-cores of an SM; each has a warp scheduler and its own pipes'),
  'sm.maxWarps': integer(1, 256, 'Resident warps on an SM'),
  'sm.maxBlocks': integer(1, 256, 'Resident blocks on an SM'),
  'sm.registers': integer(1024, 4 * MIB, '32-bit registers of an SM'),
  'sm.registerUnit': integer(32, 8192, 'A warp is given registers in multiples of this'),
  'sm.dispatcher': choice(BUILT_IN.dispatchers, 'Which SM is given the next block'),
  'sm.scheduler': choice(BUILT_IN.schedulers, 'Warp scheduler'),
  'registers.bankConflicts': flag('Whether each of the two register banks gives only one register a cycle'),

  'fp32.latency': latency('FFMA, FADD and FMUL'),
  'fp32.interval': interval('FP32 instructions'),
  'integer.latency': latency('integer, logic, compare and move instructions'),
  'integer.interval': interval('integer instructions'),
  'fp16.latency': latency('HFMA2 and its kin'),
  'fp16.interval': interval('FP16 instructions'),
  'fp16.bfloat': flag('Whether the FP16 pipe does BF16 too'),
  'fp64.latency': latency('DFMA and its kin'),
  'fp64.interval': interval('FP64 instructions'),
  'special.latency': latency('MUFU, conversions and bit counts'),
  'special.interval': interval('special functions'),
  'special.registerLatency': latency('S2R, which reads a thread or block index'),
  'special.registerInterval': integer(1, 64, "Passes through shared memory that the read of a thread's index takes"),
  'special.doubleLatency': cycles('Further cycles of a conversion to or from FP64'),
  'uniform.interval': interval('instructions on uniform registers'),
  'uniform.transferLatency': cycles('Further cycles to read a special register into a uniform one'),
  'tensor.latency': latency('a 16x8x16 FP16 product; other shapes scale with their work'),
  'tensor.fixedLatencyShare': number(0, 1, 'Share of that latency which does not scale'),
  'tensor.interval': integer(0, 1024, 'Cycles between products of any shape, as in Accel-Sim; 0 to go by their work'),
  'tensor.fmaPerCycle': integer(16, 65_536, "Dense FP16 multiply-adds of an SM's tensor cores in a cycle"),
  'tensor.warpShare': number(0.05, 1, 'Share of that rate which mma.sync reaches; warpgroup MMA reaches all of it'),
  'tensor.fp32SumShare': number(0.05, 1, 'Share of the rate that is left when floats are summed in FP32'),
  'tensor.bf16Rate': rate('BF16'),
  'tensor.tf32Rate': rate('TF32'),
  'tensor.fp64Rate': rate('FP64'),
  'tensor.fp8Rate': rate('FP8'),
  'tensor.fp4Rate': rate('FP4'),
  'tensor.int8Rate': rate('INT8'),
  'tensor.int4Rate': rate('INT4'),
  'tensor.binaryRate': rate('one-bit'),
  'tensor.sparse': flag('Whether it has 2:4 sparse products, which run at twice the rate'),
  'tensor.warpgroup': flag('Whether it has warpgroup MMA (wgmma)'),
  'tensor.warpgroupQueue': integer(1, 256, 'Unfinished warpgroup products that a sub-core holds'),
  'tensor.warpgroupInterval': integer(1, 1024, 'Cycles that a sub-core takes to queue one, if it lasts as long'),
  'tensor.warpgroupLatency': cycles('Cycles from the end of a warpgroup product to its result'),

  'branch.predicateLatency': cycles('Cycles from a comparison to an instruction that it guards', 1),
  'branch.latency': cycles('Cycles from a branch to the next instruction', 1),
  'branch.interval': interval('branches'),
  'branch.takenLatency': cycles('Further cycles when the branch is taken'),
  'branch.divergenceLatency': cycles('Further cycles to switch between the paths of a divergent warp'),
  'branch.callLatency': cycles('Further cycles of a call'),
  'branch.indirectLatency': cycles('Further cycles of a return, or of another branch whose target is in a register'),
  'barrier.latency': cycles("Cycles from a barrier's last arrival to its release", 1),
  'barrier.interval': cycles('Cycles that an SM takes over each arrival'),
  'mbarrier.latency': cycles('Cycles of a wait at an mbarrier whose phase has ended', 1),
  'mbarrier.wakeLatency': cycles("Cycles from the end of an mbarrier's phase until its waiters go on", 1),
  'fence.latency': cycles('Cycles of a GPU-wide fence, after the stores before it have landed'),

  'fetch.perfect': flag('Instructions and constants never miss'),
  'fetch.smBytes': integer(2 * KIB, 16 * MIB, 'Instruction cache of an SM'),
  'fetch.clusterBytes': integer(2 * KIB, 64 * MIB, 'Instruction cache of a cluster'),
  'fetch.latency': cycles("Cycles to fetch a line of code from the cluster's cache"),
  'fetch.interval': cycles('Cycles between 128-byte lines fetched by an SM'),
  'fetch.prefetchLines': integer(0, 12, 'Lines fetched ahead of the one in use'),
  'fetch.preloadBytes': integer(0, 64 * MIB, "Code that a launch loads into the clusters' caches"),
  'fetch.preloadLatency': cycles('Further cycles until preloaded code beyond the first 2 KB is there'),
  'fetch.startLatency': cycles("Cycles from a kernel's start to its first instruction"),
  'constant.latency': latency('LDC, on a hit'),
  'constant.interval': integer(1, 1024, "Cycles between reads of constants and of a block's indices, on an SM"),
  'constant.missLatency': cycles("Cycles to fetch 64 bytes of constants from the cluster's cache"),
  'constant.startLatency': cycles("Cycles from a kernel's start until its parameters reach the clusters"),

  'lsu.queueDepth': integer(1, 64, 'Memory instructions that a sub-core can queue'),
  'lsu.passesPerCycle': integer(1, 16, 'Passes of 128 bytes through the banks of L1 and shared memory in a cycle'),
  'lsu.interval': integer(1, 64, 'Least passes that a global or local access takes'),
  'lsu.globalIssueInterval': interval('global and local accesses'),
  'lsu.sharedIssueInterval': interval('shared accesses and shuffles'),
  'lsu.operandLatency': cycles('Cycles until a memory instruction has read its registers'),
  'shared.sizeBytes': integer(0, 16 * MIB, 'Most shared memory on an SM'),
  'shared.reservedBytes': integer(0, 64 * KIB, 'Shared memory that the system takes for each block'),
  'shared.unitBytes': integer(1, 64 * KIB, 'A block is given shared memory in multiples of this'),
  'shared.carveOutsKb': list('The smaller sizes in KB that shared memory can take out of L1, such as 0/8/16'),
  'shared.latency': latency('a shared load'),
  'shared.shuffleLatency': cycles('Further cycles of a shuffle'),
  'copy.async': flag('Whether it has asynchronous copies to shared memory (cp.async)'),
  'copy.bulk': flag('Whether it has a tensor memory accelerator (TMA) for bulk copies'),
  'copy.bulkInterval': cycles('Cycles between the starts of bulk copies on an SM'),
  'copy.hostBytesPerNs': number(0.01, 10_000, 'Bytes that a copy between host and device moves in a nanosecond'),
  'copy.pageableBytesPerNs': number(0.01, 10_000, "The same where the host's memory is not pinned"),
  'copy.hostLatencyNs': number(0, 1_000_000, 'Time that such a copy takes besides'),
  'copy.deviceLatencyNs': number(0, 1_000_000, 'Time that a copy or fill within the device takes besides its traffic'),

  'l1.enabled': flag('Whether L1 holds global data'),
  'l1.sizeBytes': integer(KIB, 16 * MIB, 'L1, with shared memory if that is part of it'),
  'l1.holdsShared': flag('Whether shared memory is carved out of L1'),
  'l1.ways': integer(1, 1024, 'Lines in a set of L1'),
  'l1.replacement': choice(BUILT_IN.replacements, 'Which line of a set L1 evicts'),
  'l1.prefetcher': choice(BUILT_IN.prefetchers, 'What L1 fetches before it is asked'),
  'l1.bypass': choice(BUILT_IN.bypasses, 'Which lines L1 does not keep'),
  'l1.latency': latency('a load that hits L1'),
  'l1.maxMisses': integer(1, 65_536, 'Lines that an SM can await from L2'),
  'l1.maxWrites': integer(1, 65_536, 'Writes that an SM can have on their way to L2'),
  'l1.textureLatency': cycles('Further cycles of a texture or surface access'),

  'tlb.entries': integer(1, 256, 'Translations that an SM keeps'),
  'tlb.pageBytes': integer(4 * KIB, 1024 * MIB, 'Memory that one translation covers, rounded down to a power of two'),
  'tlb.missCycles': number(0, 100_000, 'Cycles for which a miss holds up the requests behind it'),

  'interconnect.readBytesPerCycle': number(1, 4096, 'Bytes that an SM can receive in a cycle'),
  'interconnect.writeBytesPerCycle': number(1, 4096, 'Bytes that an SM can send in a cycle'),
  'interconnect.clusterBytesPerCycle': number(
    1,
    1_000_000,
    'Bytes that a cluster can receive in a cycle, shared replies apart',
  ),

  'l2.sizeBytes': integer(16 * KIB, 2048 * MIB, 'L2, over all partitions'),
  'l2.ways': integer(1, 256, 'Lines in a set of L2'),
  'l2.replacement': choice(BUILT_IN.replacements, 'Which line of a set L2 evicts'),
  'l2.prefetcher': choice(BUILT_IN.prefetchers, 'What L2 fetches before it is asked'),
  'l2.bypass': choice(BUILT_IN.bypasses, 'Which lines L2 does not keep'),
  'l2.mapping': choice(BUILT_IN.mappings, 'How addresses spread over L2 slices and DRAM channels'),
  'l2.slices': integer(1, 2048, 'L2 slices, over all partitions'),
  'l2.partitions': integer(1, 8, "Partitions; an SM asks its own, which keeps copies of the others' lines"),
  'l2.bytesPerClock': integer(32, 1024, 'Bytes that a slice reads in an L2 clock; it writes half as many'),
  'l2.latency': latency('a load that hits the near partition, on average'),
  'l2.latencyClockRatio': number(
    0.0001,
    10_000,
    "SM clock over L2 clock at which L2's latencies are as stated; they follow the clocks from there",
  ),
  'l2.latencySpread': cycles('Range of that latency over the slices'),
  'l2.farLatency': cycles('Further cycles to reach another partition'),
  'l2.mergedReads': integer(1, 64, 'Waiting reads of one line that can share a reply'),
  'l2.atomicLatency': cycles('Further cycles of an atomic'),
  'l2.atomicClocks': number(0.01, 1000, 'L2 clocks for each lane of an atomic on one address'),

  'dram.sizeBytes': integer(MIB, 2 ** 42, 'Memory that a program can allocate; it has no effect on timing'),
  'dram.channels': integer(1, 2048, 'Independent DRAM channels'),
  'dram.bytesPerClock': number(1, 4096, 'Bytes that a channel moves in a DRAM clock'),
  'dram.accessBytes': integer(32, 128, 'Bytes that a miss fetches at least: 32, 64 or 128'),
  'dram.latencyNs': number(0, 50_000, 'Time that DRAM adds to an L2 miss'),
  'dram.queueNs': number(1, 50_000, 'Work that a channel can queue; beyond it, L2 slices stand still'),
  'dram.rowMissNs': number(0, 1000, 'Time that a channel loses when the shortest access opens a row'),
  'dram.bankNs': number(0, 1000, 'Mean time that a read waits for its bank at half load; it grows as in a queue'),
  'dram.turnaroundShare': number(
    0,
    10,
    "Share of a write's time on the bus that is lost besides, in turning from reads and back",
  ),
  'dram.writeBatchNs': number(0, 50_000, 'Time for which a channel writes before it turns back to reads'),
  'dram.refreshIntervalNs': number(100, 1_000_000, 'Time between refreshes of a channel'),
  'dram.refreshGroups': integer(1, 2048, 'Groups of channels that refresh together'),
  'dram.refreshNs': number(0, 50_000, 'Time for which a refresh stops a channel'),
  'dram.refreshBusShare': number(0, 1, 'Share of that time for which its bus has no other work'),

  'power.idleW': number(0, 100_000, 'Power of the idle board; 0 where no energies are known'),
  'power.limitW': number(1, 100_000, 'Power at which the card lowers its clock in a sustained run'),
  'power.dramAwakeW': number(0, 100_000, 'Further power while DRAM is in use'),
  'power.issuePj': energy('fetching and issuing a warp instruction'),
  'power.indexPj': energy("a warp's arithmetic on indices, or a move"),
  'power.logicPj': energy("a warp's logic, shift or comparison on data"),
  'power.addPj': energy("a warp's FP32 sum or product"),
  'power.fmaPj': energy("a warp's FP32 multiply-add"),
  'power.registerPj': energy(
    'reading a register, which is saved where FP32 arithmetic reads fewer than it has operands',
  ),
  'power.fp16Pj': energy("a warp's FP16 instruction"),
  'power.fp64Pj': energy("a warp's FP64 instruction"),
  'power.specialPj': energy("a warp's special function or conversion"),
  'power.productPj': energy('an FP16 multiply-add of mma.sync'),
  'power.warpgroupProductPj': energy('an FP16 multiply-add of warpgroup MMA'),
  'power.bf16Share': number(0, 10, "Energy of a BF16 multiply-add in the tensor cores, over FP16's"),
  'power.shufflePj': energy('a shuffle'),
  'power.passPj': energy('a pass through the banks of L1 and shared memory'),
  'power.sharedPj': energy('moving 128 bytes to or from shared memory'),
  'power.broadcastPj': energy('a pass of shared memory whose data many lanes share'),
  'power.l1Pj': energy('moving 128 bytes to or from L1'),
  'power.l2RequestPj': energy('a request to L2'),
  'power.l2ReadPj': energy('bringing a sector of 32 bytes from L2'),
  'power.l2WritePj': energy('writing a sector to L2'),
  'power.dramReadPj': energy('reading a sector from DRAM'),
  'power.dramWritePj': energy('writing a sector to DRAM'),
  'power.dramRowPj': energy('opening a row of DRAM'),
};

export type ParameterKey = keyof typeof PARAMETERS;

/** A whole, checked configuration. */
export type Gpu = { [Key in ParameterKey]: NonNullable<(typeof PARAMETERS)[Key]['example']> };

/** The parameters that a configuration may have: those above, and what plug-ins add. */
export type Schema = Record<string, Omit<GpuParameter, 'key'>>;

export function listParameters(schema: Schema = PARAMETERS): GpuParameter[] {
  return Object.entries(schema).map(([key, parameter]) => ({ key, ...parameter }));
}
