/** Makes one configuration of a preset, files and overrides. Later ones win. */
import { type Diagnostic, InputError } from '../../../src-shared/diagnostic';
import type { SimulateRequest } from '../../../src-shared/jobs';
import type { Configuration, DevicePeaks } from '../../../src-shared/run';
import { assign, checkWhole } from './check';
import type { Gpu } from './parameters';
import { loadPreset, nearestPreset } from './presets';

export type GpuChoice = Pick<SimulateRequest, 'gpu' | 'configFiles' | 'set' | 'coldCaches'>;

/** What the input suggests where the user names no GPU. */
export interface Fallback {
  architecture: number;
  /** A simulated run's own. */
  device?: string;
  configuration?: Configuration;
}

export interface ResolvedGpu {
  configuration: Gpu;
  device: string;
  /** The device, and the overrides made to it. */
  label: string;
  diagnostics: Diagnostic[];
}

export async function resolveConfiguration(
  { gpu, configFiles = [], set = [], coldCaches }: GpuChoice,
  fallback: Fallback = { architecture: 0 },
): Promise<ResolvedGpu> {
  const diagnostics: Diagnostic[] = [];
  const files = configFiles.length > 0 ? await (await import('./files')).readGpuFiles(configFiles, diagnostics) : [];
  const named = gpu === undefined ? files.findLast(({ base }) => base)?.base : loadPreset(gpu);
  const base = named ?? nearestPreset(fallback.architecture);
  // A stored configuration may be older than some parameters, which the preset then supplies.
  const configuration = { ...base.configuration, ...(!named && fallback.configuration) };
  for (const { values } of files) Object.assign(configuration, values);
  for (const override of set) {
    const [key, ...value] = override.split('=');
    if (value.length === 0)
      throw new InputError(`"${override}" must be written as key=value, such as l2.sizeBytes=25MB`);
    assign(configuration, key, value.join('='));
  }
  if (coldCaches !== undefined) configuration['launch.coldCaches'] = coldCaches;
  const device = files.at(-1)?.name ?? (named ? undefined : fallback.device) ?? base.name;
  return { configuration: checkWhole(configuration), device, label: [device, ...set].join(', '), diagnostics };
}

export function peaksOf(gpu: Gpu): DevicePeaks {
  const smCyclesPerSecond = gpu['sm.count'] * gpu['clocks.coreMhz'] * 1e6;
  return {
    flopsPerSecond: (smCyclesPerSecond * gpu['sm.subCores'] * 32 * 2) / gpu['fp32.interval'],
    tensorFlopsPerSecond: smCyclesPerSecond * gpu['tensor.fmaPerCycle'] * 2,
    dramBytesPerSecond: gpu['dram.channels'] * gpu['dram.bytesPerClock'] * gpu['clocks.dramMhz'] * 1e6,
  };
}
