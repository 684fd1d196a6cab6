/** Where an accelerator's energy and time go. */
import type { Layer } from '../accelerator';
import { maxBy, sum, topBy } from '../collections';
import { formatCount, formatNumber, formatPercent, formatValue } from '../format';
import type { Run } from '../run';
import { applyRules, type Finding, type Observation, type Rule, sentences } from './finding';

const DOMINANT_ENERGY_SHARE = 0.4;
const LOW_UTILIZATION = 0.5;
const NOTABLE_REFETCHES = 2;
/** Refetching is harmless where the outermost level takes less of the energy than this. */
const NOTABLE_ENERGY_SHARE = 0.2;
const NOTABLE_GAP = 0.05;

function dominantLevel({ levels }: Pick<Run, 'levels'>): Observation | undefined {
  const total = sum(levels, (level) => level.energyPj);
  const level = maxBy(levels, ({ energyPj }) => energyPj);
  if (!level || !(level.energyPj / total >= DOMINANT_ENERGY_SHARE)) return undefined;
  const tensors = Object.entries(level.tensors);
  const [tensor, counts] = maxBy(tensors, ([, { energyPj }]) => energyPj ?? NaN) ?? [];
  return {
    title: `The most energy goes to ${level.name}`,
    evidence: sentences(
      `That is ${formatValue(level.energyPj, 'pJ')}, or ${formatPercent(level.energyPj / total)} of the whole.`,
      tensors.length > 1 &&
        counts &&
        `${formatPercent((counts.energyPj ?? 0) / level.energyPj)} of that is for ${tensor}.`,
    ),
  };
}

function lowUtilization({ metrics: { utilization = NaN } }: Layer): Observation | undefined {
  if (!(utilization < LOW_UTILIZATION)) return undefined;
  return {
    title: 'Most arithmetic units are idle',
    evidence: `Utilization is ${formatPercent(utilization)}.`,
    advice: "Spread more of the loops over the array, or choose a fan-out that divides the layer's dimensions.",
  };
}

/** The outermost level holds each tensor whole, so its tile is the tensor's size. */
function refetching({ levels, search }: Layer): Observation | undefined {
  const outermost = levels.at(-1);
  const share = (outermost?.energyPj ?? 0) / sum(levels, (level) => level.energyPj);
  if (!outermost || !(share >= NOTABLE_ENERGY_SHARE)) return undefined;
  const refetched = Object.entries(outermost.tensors).filter(
    ([, { reads, tileSize }]) => tileSize > 1 && reads >= NOTABLE_REFETCHES * tileSize * (outermost.instances ?? 1),
  );
  const [tensor, counts] = maxBy(refetched, ([, { reads }]) => reads) ?? [];
  if (!counts) return undefined;
  return {
    title: `${outermost.name} delivers ${tensor} again and again`,
    evidence: `Its ${formatNumber(counts.tileSize)} words are read ${formatNumber(counts.reads / counts.tileSize / (outermost.instances ?? 1))} times each, and ${outermost.name} takes ${formatPercent(share)} of the layer's energy.`,
    advice: `A larger buffer below it${search?.optimal ? '' : ', or another order of the outer loops,'} would keep the tensor on the chip for longer.`,
  };
}

function openSearch({ search }: Layer): Observation | undefined {
  if (search?.optimal !== false || !search.gap || search.gap < NOTABLE_GAP) return undefined;
  return {
    title: 'A better mapping may exist',
    evidence: `The search stopped with its lower bound ${formatPercent(search.gap)} below the best mapping found.`,
    advice: 'Search again with a larger budget.',
  };
}

const RUN_RULES: Rule<Run>[] = [{ rule: 'dominant-level', kind: 'limit', view: 'energy', observe: dominantLevel }];

const LAYER_RULES: Rule<Layer>[] = [
  { rule: 'refetched-tensor', kind: 'problem', view: 'energy', observe: refetching },
  { rule: 'low-utilization', kind: 'problem', view: 'energy', observe: lowUtilization },
  { rule: 'open-search', kind: 'problem', view: 'energy', observe: openSearch },
];

/** Each layer rule reports the costliest of the layers that it applies to. */
export function acceleratorFindings(run: Run): Finding[] {
  const byEnergy = topBy([...run.layers.keys()], Infinity, (index) => run.layers[index].metrics.energyPj ?? 0);
  const ofLayer = (rule: Rule<Layer>, layerIndex: number): Finding[] => {
    const layer = run.layers[layerIndex];
    return applyRules([rule], layer, { runId: run.id, subject: layer.name, layerIndex });
  };
  return [
    ...applyRules(RUN_RULES, run, { runId: run.id }),
    ...LAYER_RULES.flatMap((rule) => {
      const [first, ...others] = byEnergy.flatMap((index) => ofLayer(rule, index));
      const more = others.length > 0 && `The like holds for ${formatCount(others.length, 'more layer')}.`;
      return first ? [{ ...first, evidence: sentences(first.evidence, more) }] : [];
    }),
  ];
}
