/** Where each family of opcodes runs, and for how long. */
import { mnemonicOf, opcodeFamily } from '../../../src-shared/opcodes';
import { memoryAccessOf } from '../../trace/memory-access';
import { REGISTERS, type StaticInstruction } from '../../trace/model';
import { Origin, Pipe, Stall } from '../codes';
import type { Gpu } from '../config/parameters';
import type { Operation, OperationKind } from './operation';
import { productCycles, warpgroupPasses, warpProduct } from './tensor';

type Timing = Partial<Operation>;

/** Hardware has 16 barriers. Those that a trace names only by their size, and the cluster's, are numbered above. */
const SIZED_BARRIERS = 16;
const CLUSTER_BARRIER = SIZED_BARRIERS + 65;

const MAX_SLEEP_NS = 1_000_000;

function unit(gpu: Gpu, name: 'fp32' | 'integer' | 'fp16' | 'fp64' | 'special'): Timing {
  return { pipe: Pipe[name], latency: gpu[`${name}.latency`], interval: gpu[`${name}.interval`] };
}

/** IMAD runs on FP32 lanes: on all of them where there are 16 a sub-core, and on half where there are 32. */
function multiply(gpu: Gpu, opcode: string): Timing {
  const passes = /\.(WIDE|HI)/.test(opcode) ? 2 : 1;
  return {
    pipe: gpu['fp32.interval'] > 1 ? Pipe.fp32 : Pipe.multiply,
    latency: gpu['integer.latency'] + passes - 1,
    interval: gpu['integer.interval'] * passes,
    origin: Origin.fma,
  };
}

function warpgroupProduct(gpu: Gpu, instruction: StaticInstruction): Timing {
  const { opcode, commits } = instruction;
  const passes = warpgroupPasses(instruction);
  // A narrow product waits for shared memory, which all sub-cores read.
  const feedingCycles = (passes * gpu['sm.subCores']) / gpu['lsu.passesPerCycle'];
  const cycles = gpu['tensor.interval'] || Math.max(1, Math.round(Math.max(productCycles(gpu, opcode), feedingCycles)));
  return {
    kind: 'warpgroupProduct',
    pipe: Pipe.tensor,
    interval: Math.min(cycles, gpu['tensor.warpgroupInterval']),
    productCycles: cycles,
    latency: gpu['tensor.warpgroupLatency'],
    passes,
    closesGroup: commits === true,
  };
}

function inSharedQueue(gpu: Gpu, kind: OperationKind): Timing {
  const latency = gpu['shared.latency'];
  return {
    kind,
    pipe: Pipe.shared,
    interval: gpu['lsu.sharedIssueInterval'],
    throttle: Stall.mioThrottle,
    origin: Origin.short,
    latency,
  };
}

function inGlobalQueue(gpu: Gpu, kind: OperationKind): Timing {
  const latency = gpu['l1.latency'];
  return {
    kind,
    pipe: Pipe.global,
    interval: gpu['lsu.globalIssueInterval'],
    throttle: Stall.lgThrottle,
    origin: Origin.long,
    latency,
  };
}

function memory(gpu: Gpu, opcode: string, kind: OperationKind): Timing {
  const access = memoryAccessOf(opcode);
  const queue = access?.space === 'shared' ? inSharedQueue : inGlobalQueue;
  const bypasses = /\.(BYPASS|GPU|SYS|CG|CV)\b/.test(opcode) && !isPlainVolta(opcode);
  return { ...queue(gpu, kind), access, bypasses, prefetchesLine: /\.LTC(128|256)B/.test(opcode) };
}

/** Volta and Turing mark every ordinary load `.SYS`. Only a strong one must see other SMs' writes. */
function isPlainVolta(opcode: string): boolean {
  return opcode.includes('.SYS') && !opcode.includes('.STRONG');
}

function barrier({ opcode, barrier: { id, threads } = { id: 0 } }: StaticInstruction): Timing {
  const warps = Math.min(64, Math.ceil((threads ?? 0) / 32));
  return {
    kind: opcode.includes('.ARV') ? 'arrive' : 'barrier',
    barrier: id < 0 ? SIZED_BARRIERS + warps : id % SIZED_BARRIERS,
    barrierWarps: warps,
  };
}

/** The first match wins. */
const MBARRIER_KINDS: [RegExp, OperationKind][] = [
  [/PHASECHK/, 'awaitMbarrier'],
  [/ARRIVE/, 'arriveAtMbarrier'],
  [/EXCH/, 'initMbarrier'],
];

function mbarrier(gpu: Gpu, { opcode, mbarrier }: StaticInstruction): Timing {
  const kind = MBARRIER_KINDS.find(([pattern]) => pattern.test(opcode))?.[1] ?? 'shuffle';
  const [followsCopies, onlyTests] = [opcode.includes('LDGSTSBAR'), !opcode.includes('TRYWAIT')];
  return { ...inSharedQueue(gpu, kind), mbarrier, followsCopies, onlyTests };
}

/** Constants and a block's indices come from one unit for the whole SM. */
function inConstantQueue(gpu: Gpu, latency: number): Timing {
  const interval = gpu['constant.interval'];
  return {
    kind: 'constantLoad',
    pipe: Pipe.constant,
    interval,
    throttle: Stall.mioThrottle,
    latency,
    origin: Origin.short,
  };
}

/** A thread's indices come through the banks of shared memory. A trace without text does not say which is read. */
function readSpecial(gpu: Gpu, { opcode, text = '' }: StaticInstruction): Timing {
  const { 'special.registerLatency': latency, 'special.registerInterval': passes } = gpu;
  if (opcode.startsWith('S2UR')) return inConstantQueue(gpu, latency + gpu['uniform.transferLatency']);
  if (/ctaid/i.test(text)) return inConstantQueue(gpu, latency);
  return { ...inSharedQueue(gpu, 'shuffle'), passes, latency: Math.max(1, latency + 1 - passes) };
}

function targetCyclesOf(gpu: Gpu, { opcode, sources }: StaticInstruction): number {
  const isCall = opcode.startsWith('CALL');
  const isIndirect = /^(RET|BRX|JMX)/.test(opcode) || (isCall && sources.some((register) => register < REGISTERS.ZERO));
  return (isCall ? gpu['branch.callLatency'] : 0) + (isIndirect ? gpu['branch.indirectLatency'] : 0);
}

export function timingOf(instruction: StaticInstruction, gpu: Gpu): Timing {
  const { opcode, immediate = 0 } = instruction;
  const family = opcodeFamily(opcode);
  const branch: Timing = {
    kind: 'branch',
    pipe: Pipe.branch,
    interval: gpu['branch.interval'],
    gap: gpu['branch.latency'],
  };
  switch (family) {
    case 'fp32':
      return { ...unit(gpu, 'fp32'), origin: Origin.fma };
    case 'fp32Compare':
    case 'integer':
    case 'pack':
    case 'move':
      return unit(gpu, 'integer');
    case 'multiply':
      return multiply(gpu, opcode);
    case 'fp16':
    case 'fp64':
      return unit(gpu, family);
    case 'convert':
    case 'special':
    case 'bitCount': {
      const slowest = opcode.includes('F64') ? Math.max(gpu['special.interval'], gpu['fp64.interval']) : 0;
      const latency = gpu['special.latency'] + (slowest ? gpu['special.doubleLatency'] : 0);
      return { ...unit(gpu, 'special'), latency, ...(slowest > 0 && { interval: slowest }), origin: Origin.short };
    }
    case 'readSpecial':
      return readSpecial(gpu, instruction);
    case 'constantLoad':
      return inConstantQueue(gpu, gpu['constant.latency']);
    case 'uniform':
      return { pipe: Pipe.uniform, interval: gpu['uniform.interval'], latency: gpu['integer.latency'] };
    case 'uniformConstant':
      return { latency: gpu['integer.latency'] };
    case 'tensor':
      return warpProduct(gpu, opcode);
    case 'warpgroupTensor':
      return warpgroupProduct(gpu, instruction);
    case 'warpgroupSync':
      return opcode.includes('DEPBAR') ? { kind: 'awaitProducts', pendingGroups: immediate } : {};
    case 'shuffle': {
      const passes = /^C?REDUX|^MATCH/.test(opcode) ? 2 : 1;
      return {
        ...inSharedQueue(gpu, 'shuffle'),
        passes,
        latency: passes * gpu['shared.latency'] + gpu['shared.shuffleLatency'],
      };
    }
    case 'globalLoad':
    case 'globalStore':
    case 'genericLoad':
    case 'genericStore':
    case 'atomic':
    case 'reduction':
    case 'localLoad':
    case 'localStore':
    case 'sharedLoad':
    case 'sharedStore':
    case 'sharedAtomic':
      return memory(gpu, opcode, 'memory');
    case 'asyncCopy':
      return memory(gpu, opcode, 'asyncCopy');
    case 'texture':
      return {
        ...inGlobalQueue(gpu, 'texture'),
        // Executed PTX gives the address of one texel a lane. A recorded trace gives none, and is timed as hits.
        access: memoryAccessOf(opcode.startsWith('SUST') ? 'STG' : 'LDG'),
        throttle: Stall.texThrottle,
        latency: gpu['l1.latency'] + gpu['l1.textureLatency'],
      };
    case 'bulkCopy':
      return {
        ...inGlobalQueue(gpu, 'bulkCopy'),
        bulkCopy: instruction.bulkCopy,
        bypasses: /^UTMA(STG|REDG)|^UBLKRED|\.G\.S/.test(opcode),
      };
    case 'commitCopies':
      return { kind: 'commitCopies' };
    case 'waitCopies':
      return { kind: 'awaitCopies', pendingGroups: immediate };
    case 'barrier':
      return barrier(instruction);
    case 'clusterBarrier':
      return mnemonicOf(opcode) === 'UCGABAR_WAIT' ? { kind: 'barrier', barrier: CLUSTER_BARRIER } : {};
    case 'mbarrier':
      return mbarrier(gpu, instruction);
    case 'fence':
      return { kind: 'fence', bypasses: !opcode.includes('.CTA'), latency: gpu['fence.latency'] };
    case 'sleep': {
      // `NANOSLEEP.SYNCS` ends when its mbarrier flips, so its operand is only a bound.
      const ns = opcode.includes('.SYNCS') ? 0 : Math.min(Math.max(0, immediate), MAX_SLEEP_NS);
      return { kind: 'sleep', latency: Math.ceil((ns * gpu['clocks.coreMhz']) / 1000) };
    }
    case 'branch':
    case 'exit':
    case 'reconverge':
      return { ...branch, endsPath: family !== 'branch', targetCycles: targetCyclesOf(gpu, instruction) };
    case 'control':
      return {};
  }
}
