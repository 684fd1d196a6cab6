/** Checks and compiles every launch of a file, so that whatever is wrong is known before anything runs. */
import type { Dim3 } from '../../../src-shared/kernel';
import type { LaunchSpec } from '../../../src-shared/launch-file';
import { type KernelHeader, volume } from '../../trace/model';
import { lower, type Lowering } from '../lower/lower';
import type { Device } from '../machine/device';
import type { LaunchSettings } from '../machine/launch';
import { genericAddress, LOCAL_WINDOW, SHARED_START, SHARED_WINDOW } from '../machine/memory';
import { compileKernel } from '../program/compile';
import type { Program } from '../program/model';
import type { Module, PtxFunction } from '../syntax/tree';
import { ArgumentPacker } from './arguments';
import type { DeviceBuffer } from './buffers';
import { findByName } from './names';
import type { LaunchDocument } from './read';
import { MAX_SHARED_BYTES } from './schema';
import { signatureOf } from './signature';
import { type SourceLines, sourceLinesOf } from './source-lines';

/** A few seconds of execution, and some milliseconds of one SM's time. */
const DEFAULT_INSTRUCTION_LIMIT = 20_000_000;
const MAX_CLUSTER_BLOCKS = 16;
const SM_REGISTERS = 64 * 1024;

interface CompiledKernel {
  program: Program;
  lowering: Lowering;
  source: SourceLines;
}

export interface PlannedLaunch extends CompiledKernel, LaunchSettings {
  displayName: string;
  header: KernelHeader;
}

export function kernelsOf({ functions }: Module): Map<string, PtxFunction> {
  return new Map([...functions].filter(([, { isKernel, hasBody }]) => isKernel && hasBody));
}

/** The three sizes that a directive such as `.reqntid` gives. */
export function sizesOf({ directives }: PtxFunction, directive: string): Dim3 | undefined {
  const sizes = directives.get(directive);
  return sizes && [sizes[0] || 1, sizes[1] || 1, sizes[2] || 1];
}

/** Returns the size of a cluster. */
function checkShape(
  { block, grid }: LaunchSpec,
  kernel: PtxFunction,
  fail: (key: string, reason: string) => never,
): Dim3 {
  const [required, most] = [sizesOf(kernel, 'reqntid'), sizesOf(kernel, 'maxntid')];
  const cluster = sizesOf(kernel, 'reqnctapercluster') ?? [1, 1, 1];
  if (required && required.join() !== block.join()) fail('block', `the kernel requires [${required.join(', ')}]`);
  if (most && volume(block) > volume(most)) fail('block', `the kernel's launch bounds allow ${volume(most)} threads`);
  if (volume(cluster) > MAX_CLUSTER_BLOCKS) fail('kernel', `a cluster has at most ${MAX_CLUSTER_BLOCKS} blocks`);
  if (grid.some((blocks, axis) => blocks % cluster[axis] !== 0))
    fail('grid', `it must be a multiple of the kernel's cluster, [${cluster.join(', ')}]`);
  return cluster;
}

/** An estimate must not exceed what the compiler was told, nor what lets a block be launched at all. */
function registerLimit(kernel: PtxFunction, { block }: LaunchSpec): number {
  const warps = Math.ceil(volume(sizesOf(kernel, 'maxntid') ?? block) / 128) * 4;
  const blocks = kernel.directives.get('minnctapersm')?.[0] || 1;
  return Math.min(
    kernel.directives.get('maxnreg')?.[0] ?? 255,
    Math.max(8 * Math.floor(SM_REGISTERS / (blocks * warps * 32 * 8)), 24),
  );
}

export async function planLaunches(
  document: LaunchDocument,
  device: Device,
  buffers: Map<string, DeviceBuffer>,
  demangle: (name: string) => string,
): Promise<PlannedLaunch[]> {
  const { module } = device;
  const { launches, instructionLimit = DEFAULT_INSTRUCTION_LIMIT } = document.file;
  const kernels = kernelsOf(module);
  const packer = new ArgumentPacker(document, buffers, module.addressBytes);
  const compiled = new Map<string, CompiledKernel>();
  const plans: PlannedLaunch[] = [];
  for (const [at, spec] of launches.entries()) {
    const fail = (key: string, reason: string): never => document.fail(['launches', at, key], reason);
    const kernel = findByName(kernels, spec.kernel, 'kernel', demangle, (reason) => fail('kernel', reason));
    const signature = signatureOf(kernel, module.path, demangle);
    const parameters = packer.pack(spec.args, kernel, signature, ['launches', at, 'args']);
    const cluster = checkShape(spec, kernel, fail);
    const budget = { stated: spec.registers || undefined, limit: registerLimit(kernel, spec) };
    const key = `${kernel.name} ${budget.stated} ${budget.limit}`;
    let code = compiled.get(key);
    if (!code) {
      const [program, source] = [compileKernel(kernel, device), await sourceLinesOf(kernel, module)];
      compiled.set(key, (code = { program, source, lowering: lower(program, budget, source.lineOf) }));
    }
    const { grid, block, sharedBytes: dynamicSharedBytes = 0 } = spec;
    const sharedBytes = code.program.staticSharedEnd - SHARED_START + dynamicSharedBytes;
    if (sharedBytes > MAX_SHARED_BYTES)
      fail(
        'sharedBytes',
        `with the kernel's own, a block needs ${sharedBytes} bytes; the limit is ${MAX_SHARED_BYTES}`,
      );
    const header: KernelHeader = {
      name: kernel.name,
      grid,
      block,
      sharedBytes,
      registers: code.lowering.registers,
      architecture: module.architecture,
      stream: '0',
      sharedBase: genericAddress(SHARED_WINDOW),
      localBase: genericAddress(LOCAL_WINDOW),
      operandsComplete: true,
    };
    const settings = { number: at + 1, grid, block, cluster, dynamicSharedBytes, parameters, instructionLimit };
    plans.push({ ...code, ...settings, header, displayName: signature.displayName });
  }
  return plans;
}
