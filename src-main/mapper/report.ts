/** Turns evaluated mappings into layers, and layers into a run. */
import type { Layer, Level, Loop, NestLevel, SearchSummary } from '../../src-shared/accelerator';
import type { Diagnostic } from '../../src-shared/diagnostic';
import { totalMetrics, withDerived } from '../../src-shared/metric-totals';
import type { Configuration, Extras } from '../../src-shared/run';
import type { RunDraft } from '../engine';
import type { Architecture, Design, MappedLoop, Mapping } from './design';
import { evaluate, type Evaluation } from './model/evaluate';
import type { SpecificationFiles } from './spec/layer-files';

const TOOL = 'Warpscope accelerator model 1';

function describeLevels({ problem, architecture }: Design, evaluation: Evaluation): Level[] {
  const { name, instances, computePj } = architecture.arithmetic;
  const storage = evaluation.levels.map(({ energyPj, usedInstances: used, tensors }, index): Level => {
    const level = architecture.levels[index];
    const totals = tensors.flatMap((counts, tensor) => {
      if (!counts) return [];
      const total = {
        ...counts,
        reads: counts.reads * used,
        fills: counts.fills * used,
        updates: counts.updates * used,
      };
      return [[problem.tensors[tensor].name, total] as const];
    });
    const capacity = Number.isFinite(level.capacityWords) && { capacityWords: level.capacityWords };
    return { name: level.name, energyPj, tensors: Object.fromEntries(totals), instances: level.instances, ...capacity };
  });
  return [{ name, energyPj: evaluation.computes * computePj, tensors: {}, instances }, ...storage];
}

function describeNest({ problem, architecture }: Design, mapping: Mapping, evaluation: Evaluation): NestLevel[] {
  const named = ({ dimension, bound }: MappedLoop): Loop => ({ dimension: problem.dimensions[dimension], bound });
  const levels = mapping.map(({ temporal, spatial, loopsAlongX }, level) => ({
    name: architecture.levels[level].name,
    tiles: Object.fromEntries(
      evaluation.levels[level].tensors.flatMap((counts, tensor) =>
        counts ? [[problem.tensors[tensor].name, counts.tileSize] as const] : [],
      ),
    ),
    loops: [
      ...spatial.map((loop, index): Loop => ({ ...named(loop), spatial: index < loopsAlongX ? 'X' : 'Y' })),
      ...temporal.map(named),
    ].reverse(),
  }));
  return levels.reverse();
}

/** Where the cycles come from: the arithmetic, and each level whose bandwidth needs more. */
function describeCycles({ architecture }: Design, { computeCycles, levels }: Evaluation): Extras {
  const limits = levels.map(
    ({ cycles }, level) => [`Cycles for ${architecture.levels[level].name} bandwidth`, cycles] as const,
  );
  const all = [
    ['Cycles for arithmetic', computeCycles] as const,
    ...limits.filter(([, cycles]) => cycles > computeCycles),
  ];
  return Object.fromEntries(all.map(([label, value]) => [label, { value, unit: 'cycles' }]));
}

export function describeLayer(name: string, design: Design, mapping: Mapping): Layer {
  const evaluation = evaluate(design, mapping);
  const { cycles, energyPj, computes } = evaluation;
  const utilization = computes / (design.architecture.arithmetic.instances * cycles);
  return {
    name,
    metrics: withDerived({ cycles, energyPj, computes, utilization }),
    extras: describeCycles(design, evaluation),
    levels: describeLevels(design, evaluation),
    nest: describeNest(design, mapping, evaluation),
  };
}

/** Counts and energies add up; a tile's size is the largest of any layer. */
function sumLevels(layers: Layer[]): Level[] {
  return [
    ...Map.groupBy(
      layers.flatMap((layer) => layer.levels),
      (level) => level.name,
    ).values(),
  ].map((levels) => {
    const byTensor = Map.groupBy(
      levels.flatMap((level) => Object.entries(level.tensors)),
      ([name]) => name,
    );
    const tensors = [...byTensor].map(([name, entries]) => {
      const all = entries.map(([, counts]) => counts);
      const sum = (key: keyof (typeof all)[0]): number => all.reduce((total, counts) => total + (counts[key] ?? 0), 0);
      const tileSize = Math.max(...all.map((counts) => counts.tileSize));
      return [
        name,
        { reads: sum('reads'), fills: sum('fills'), updates: sum('updates'), tileSize, energyPj: sum('energyPj') },
      ] as const;
    });
    return {
      ...levels[0],
      energyPj: levels.reduce((sum, level) => sum + level.energyPj, 0),
      tensors: Object.fromEntries(tensors),
    };
  });
}

function describeArchitecture({ arithmetic, levels }: Architecture): Configuration {
  const components = [
    ...levels.toReversed().map(({ name, meshX, meshY, capacityWords, blockWords, bandwidth, prices }) => ({
      name,
      settings: {
        ...{ meshX, meshY, capacityWords, blockWords },
        ...{ readBandwidth: bandwidth.read, writeBandwidth: bandwidth.write, sharedBandwidth: bandwidth.shared },
        ...{ readPj: prices.read, fillPj: prices.fill, updatePj: prices.update, leakPj: prices.leak },
      },
    })),
    {
      name: arithmetic.name,
      settings: { meshX: arithmetic.meshX, meshY: arithmetic.meshY, computePj: arithmetic.computePj },
    },
  ];
  return Object.fromEntries(
    components.flatMap(({ name, settings }) =>
      Object.entries(settings)
        .filter(([, value]) => Number.isFinite(value))
        .map(([key, value]) => [`${name}.${key}`, value]),
    ),
  );
}

export interface RunParts {
  files: SpecificationFiles;
  architecture: Architecture;
  layers: Layer[];
  diagnostics: Diagnostic[];
  name?: string;
  search?: SearchSummary;
}

export function describeRun({ files, architecture, layers, diagnostics, name, search }: RunParts): RunDraft {
  const distinct = new Map(diagnostics.map((diagnostic) => [JSON.stringify(diagnostic), diagnostic]));
  const isCutShort = layers.length < files.layers.length || diagnostics.some(({ code }) => code === 'search-cancelled');
  const { workload } = files;
  return {
    name: name ?? (workload === architecture.name ? workload : `${workload} on ${architecture.name}`),
    workload,
    format: search ? 'warpscope-mapper' : 'warpscope-model',
    kind: 'accelerator',
    status: isCutShort ? 'partial' : 'complete',
    metrics: totalMetrics(layers),
    kernels: [],
    layers,
    levels: sumLevels(layers),
    ...(search && { search }),
    diagnostics: [...distinct.values()],
    provenance: {
      sources: files.sources,
      tool: TOOL,
      device: architecture.name,
      configuration: {
        ...describeArchitecture(architecture),
        ...(search?.objective && { objective: search.objective }),
      },
    },
  };
}
