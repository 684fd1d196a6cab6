/** Gathers the launches of a profile, whichever page and form they were printed in. */
import { entryOf } from '../../../src-shared/collections';
import type { Diagnostic } from '../../../src-shared/diagnostic';
import type { Launch } from '../../../src-shared/kernel';
import { type Counters, extrasOf, MAX_EXTRAS, totalExtras } from '../common/extras';
import { dim3, launchOf } from '../common/launch';
import type { ParsedKernel, Results } from '../common/results';
import { detached } from '../../io/lines';
import { plainNumber } from '../../io/numbers';
import { inBaseUnit } from '../common/units';
import { known, sumOf } from '../common/unknowns';
import {
  counterMeantBy,
  firstOf,
  isCount,
  metricsOf,
  occupancyOf,
  peaksOf,
  remainderOf,
  scalesWithLaunches,
  stallsOf,
} from './counters';

const ATTRIBUTE = 'device__attribute_';
/** Limits of textures and the like say nothing about speed. */
const DULL_ATTRIBUTE = /^(maximum_|can_|handle_type|gpu_pci|pci_|gpu_direct)|_supported$/;
const MAX_ADVICE = 50;

/** Of the two, the one with modifiers is printed last. */
const OPCODE_COUNTER = /^sass__inst_executed_per_opcode(_with_modifier_all)?$/;

/** A counter's own name, also from `Label (name)` and from capitals. */
export function counterNameOf(heading: string): string {
  if (!heading.includes('__')) return heading;
  const name = heading.endsWith(')') ? heading.slice(heading.lastIndexOf('(') + 1, -1) : heading;
  return /[a-z]/.test(name) ? name : name.toLowerCase();
}

/** With `--print-metric-instances details`: `96 (FFMA: 64; EXIT: 32)`. */
function opcodesIn(text: string): Record<string, number> {
  const counts = [...text.matchAll(/[(;] ?([A-Z][\w.]{0,80}): ([\d,.]{1,24})/g)];
  return Object.fromEntries(counts.map(([, opcode, count]) => [opcode, Number(count.replace(/\D/g, ''))]));
}

export class ProfiledLaunch {
  opcodes?: Record<string, number>;
  /** The GPU's number, and its compute capability. */
  device?: number;
  capability?: string;
  readonly counters: Counters = new Map();
  readonly attributes = new Map<string, string | number>();
  /** The findings of the tool's rules: section, kind and text. */
  readonly advice: string[][] = [];

  /** In a summary, values are averages over `calls` launches. */
  constructor(
    readonly name: string,
    readonly launch: Launch,
    readonly calls?: number,
  ) {}

  add(heading: string, unit: string | undefined, value: number | undefined, text: string): void {
    const name = counterNameOf(heading);
    if (OPCODE_COUNTER.test(name) && text.includes(': ')) this.opcodes = opcodesIn(text);
    if (name.startsWith(ATTRIBUTE)) return void this.attributes.set(name.slice(ATTRIBUTE.length), value ?? text);
    if (value === undefined) return;
    const counter = inBaseUnit(value, unit);
    // One label stands for a share of the peak in one section, and for bytes a second in another.
    const key = name === 'Memory Throughput' && counter.unit !== '%' ? `${name} (${counter.unit})` : name;
    if (!this.counters.has(key)) this.counters.set(key, counter);
  }

  advise(section: string, kind: string, text: string): void {
    if (this.advice.length < MAX_ADVICE) this.advice.push([section, kind, text]);
  }
}

function geometryOf({ counters, launch }: ProfiledLaunch): Launch | undefined {
  const size = (what: string): unknown => [...'xyz'].map((axis) => firstOf(counters, `launch__${what}_dim_${axis}`));
  const sharedBytes = sumOf(
    firstOf(counters, 'launch__shared_mem_per_block_static', 'Static Shared Memory Per Block'),
    firstOf(counters, 'launch__shared_mem_per_block_dynamic', 'Dynamic Shared Memory Per Block'),
  );
  const registers = firstOf(counters, 'launch__registers_per_thread', 'Registers Per Thread');
  return launchOf({ grid: dim3(size('grid')), block: dim3(size('block')), sharedBytes, registers, ...known(launch) });
}

/** Makes a summary's averages totals, as every other row of several launches holds. */
function totalled({ counters, calls = 1 }: ProfiledLaunch): Counters {
  if (calls === 1) return counters;

  return new Map(
    [...counters].map(([name, counter]) => [
      name,
      scalesWithLaunches(name, counter.unit) ? { ...counter, value: counter.value * calls } : counter,
    ]),
  );
}

interface Gpu {
  attributes: ProfiledLaunch['attributes'];
  capability?: string;
  kernels: ParsedKernel[];
}

function provenanceOf({ attributes, capability }: Gpu): Results['provenance'] {
  const settings = [...attributes]
    .filter(([name]) => !DULL_ATTRIBUTE.test(name))
    .map(([name, value]) => [`device.${name}`, value] as const);
  return {
    tool: 'Nsight Compute',
    device: attributes.get('display_name')?.toString() ?? (capability && `compute capability ${capability}`),
    configuration: settings.length > 0 ? Object.fromEntries(settings) : undefined,
    peaks: peaksOf((name) => plainNumber(attributes.get(name)?.toString())),
  };
}

/** Headings that were rewritten, as a spreadsheet's user may do, name no counter. */
function renamedCounters({ kernels }: Gpu): Diagnostic[] {
  for (const name of Object.keys(kernels[0].extras ?? {})) {
    const meant = counterMeantBy(name);
    if (meant === undefined) continue;
    const message = `"${name}" is not a counter's name, so it gives no metric. It is kept as an extra.`;
    return [
      {
        severity: 'warning',
        code: 'renamed-counters',
        message,
        advice: `Keep Nsight Compute's names, such as ${meant}.`,
      },
    ];
  }
  return [];
}

/** It makes a run for each GPU. */
export class Profile {
  private readonly gpus = new Map<number, Gpu>();
  private extrasKept = 0;

  add(profiled: ProfiledLaunch): void {
    const counters = totalled(profiled);
    const metrics = metricsOf(counters);
    const hasRoom = (this.extrasKept += counters.size) <= MAX_EXTRAS;
    const rows = hasRoom ? profiled.advice.map((row) => row.map(detached)) : [];
    const { attributes, capability } = profiled;
    const device = profiled.device ?? plainNumber(attributes.get('device_index')?.toString()) ?? 0;
    const gpu = entryOf(this.gpus, device, (): Gpu => ({ attributes, capability, kernels: [] }));
    if (gpu.attributes.size === 0) gpu.attributes = attributes;
    gpu.kernels.push({
      name: detached(profiled.name),
      metrics,
      calls: profiled.calls,
      opcodes: profiled.opcodes,
      launch: geometryOf(profiled),
      stalls: stallsOf(counters, metrics.warpInstructions),
      occupancy: occupancyOf(counters),
      extras: hasRoom ? extrasOf(remainderOf(counters)) : undefined,
      details:
        rows.length > 0
          ? { tables: [{ title: "Nsight Compute's advice", columns: ['Section', 'Kind', 'Advice'], rows }] }
          : undefined,
    });
  }

  results(format: string, diagnostics: Diagnostic[] = []): Results[] {
    const isWhole = this.extrasKept <= MAX_EXTRAS;
    const message = `Only the first ${MAX_EXTRAS} counters outside the catalogue were kept. Every launch has its metrics.`;
    const limit: Diagnostic[] = isWhole ? [] : [{ severity: 'warning', code: 'too-many-counters', message }];
    return [...this.gpus]
      .sort(([a], [b]) => a - b)
      .map(([device, gpu]) => ({
        format,
        kind: 'measured',
        distinction: this.gpus.size > 1 ? `GPU ${device}` : undefined,
        kernels: gpu.kernels,
        extras: isWhole ? totalExtras(gpu.kernels, isCount) : undefined,
        diagnostics: [...diagnostics, ...limit, ...renamedCounters(gpu)],
        provenance: provenanceOf(gpu),
      }));
  }
}
