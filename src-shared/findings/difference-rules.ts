/** Puts the differences between runs into words. */
import { maxBy, sum } from '../collections';
import type { KernelGroup } from '../compare/align';
import { correlationPoints, firstPairings, summariseError } from '../compare/correlation';
import { type Contribution, explainDifferences, type Explanation } from '../compare/explain';
import { hasWarmCaches } from '../compare/machines';
import { formatChange, formatCount, formatPc, formatPercent, formatValue, formatSetting } from '../format';
import { shortKernelName } from '../kernel-name';
import { METRICS } from '../metrics';
import type { Run } from '../run';
import { runLabels } from '../selection/alignment';
import { STALL_REASONS } from '../stalls';
import { type Finding, sentences } from './finding';
import { launchName } from './kernel-facts';

const NOTABLE_CHANGE = 0.01;
/** A part with less of the change explains nothing. */
const MAIN_SHARE = 0.2;
const MOST_SETTINGS = 3;

/** The part that moved furthest in the direction of the whole, and how it is put: "81% of the added …". */
function mainPart<T extends Contribution>(parts: T[], whole: Explanation): (T & { amount: string }) | undefined {
  const direction = Math.sign(whole.value - whole.baseline);
  const part = parts.find(
    ({ baseline, value, share }) => Math.sign(value - baseline) === direction && share >= MAIN_SHARE,
  );
  return part && { ...part, amount: part.share > 0.995 ? 'All' : formatPercent(part.share) };
}

/** Where the parts mostly cancel, a share of what is left over says nothing. */
function movesAsOne(parts: Contribution[]): boolean {
  return sum(parts, ({ share }) => Math.abs(share)) <= 2;
}

function describeSettings({ configuration }: Explanation): string | undefined {
  if (configuration.length === 0) return undefined;
  if (configuration.length > MOST_SETTINGS) return `They differ in ${configuration.length} settings.`;
  const changes = configuration.map(
    ({ key, values }) => `${key} (${values.map((value) => formatSetting(key, value ?? '')).join(' → ')})`,
  );
  return `They differ in ${changes.join(', ')}.`;
}

function describeCauses(explanation: Explanation, pair: Run[]): Pick<Finding, 'evidence' | 'kernelIndex' | 'pc'> {
  const { metric, baseline, value, launch } = explanation;
  const change = value > baseline ? 'increase' : 'decrease';
  const hasSeveral = (parts: 'kernels' | 'layers'): boolean =>
    pair.some((run) => run[parts].some((part) => part.name !== run[parts][0].name)) || explanation[parts].length > 1;
  const kernel = hasSeveral('kernels') ? mainPart(explanation.kernels, explanation) : undefined;
  const layer = hasSeveral('layers') ? mainPart(explanation.layers, explanation) : undefined;
  const level = mainPart(explanation.levels, explanation);
  const stall = movesAsOne(explanation.stalls) ? mainPart(explanation.stalls, explanation) : undefined;
  const pc = mainPart(explanation.pcs, explanation);
  const evidence = sentences(
    `${formatValue(value, METRICS[metric].unit)} against ${formatValue(baseline, METRICS[metric].unit)}.`,
    kernel &&
      `${kernel.amount} of the ${change} is in ${shortKernelName(kernel.name)}${kernel.onlyIn ? ', which only one of them runs' : ''}.`,
    layer && `${layer.amount} of the ${change} is in layer ${layer.name}.`,
    level && `By level, ${level.amount.toLowerCase()} of the ${change} is in ${level.name}.`,
    stall &&
      `The stall reason “${STALL_REASONS[stall.reason].label}” makes ${stall.amount.toLowerCase()} of the ${change} in warps' time.`,
    pc &&
      launch &&
      `In ${launchName(pair[1], launch.kernelIndex)}, the wait changes most before ${formatPc(pc.pc)} (${pc.text}).`,
    describeSettings(explanation),
    pair.some((run) => run.status === 'partial') && 'One of them is partial, so part of its work may be missing.',
  );
  return { evidence, kernelIndex: launch?.kernelIndex, pc: pc?.pc };
}

function differenceFinding(explanation: Explanation, pair: Run[], [before, after]: string[]): Finding | undefined {
  const { runId, metric, baseline, value } = explanation;
  const { label } = METRICS[metric];
  const change = value / baseline - 1;
  const common = { kind: 'difference', runId, view: metric === 'energyPj' ? 'energy' : 'overview' } as const;
  if (Number.isFinite(change) && Math.abs(change) >= NOTABLE_CHANGE) {
    const title = `${label} ${formatChange(change)} in ${after}, against ${before}`;
    return { ...common, rule: 'difference', title, ...describeCauses(explanation, pair) };
  }
  const settings = pair[0].kind === pair[1].kind && baseline > 0 && describeSettings(explanation);
  if (!settings) return undefined;
  const title = `${label} within ${formatPercent(NOTABLE_CHANGE)} in ${after}, against ${before}`;
  return { ...common, rule: 'no-difference', title, evidence: `${settings} That hardly matters here.` };
}

function accuracyFindings(runs: readonly Run[], groups: readonly KernelGroup[], labels: string[]): Finding[] {
  return firstPairings(runs, groups).flatMap((pairing): Finding[] => {
    const [simulated, measured] = [runs[pairing.simulated], runs[pairing.measured]];
    const metric = measured.metrics.cycles === undefined ? 'durationNs' : 'cycles';
    const points = correlationPoints(runs, groups, pairing, metric);
    const worst = maxBy(points, (point) => Math.abs(point.simulated - point.measured));
    const error = worst && summariseError(points, metric).error;
    if (!worst || typeof error !== 'number') return [];
    const { label, unit } = METRICS[metric];
    const values = `${formatValue(worst.simulated, unit)} simulated, ${formatValue(worst.measured, unit)} measured.`;
    const evidence =
      points.length === 1
        ? values
        : `Errors are added over ${formatCount(points.length, 'launch', 'launches')} and never cancel. The largest is in ${launchName(simulated, worst.kernelIndex)}: ${values}`;
    const title = `${label} of ${labels[pairing.simulated]}: ${formatPercent(error)} error against ${labels[pairing.measured]}`;
    const advice =
      hasWarmCaches(simulated) && measured.provenance.tool?.startsWith('Nsight Compute')
        ? 'Nsight Compute flushes the caches before each launch, unless told not to. Simulate with cold caches to match it.'
        : undefined;
    const place = { runId: simulated.id, kernelIndex: worst.kernelIndex };
    return [{ rule: 'simulation-error', kind: 'difference', view: 'timing', title, evidence, advice, ...place }];
  });
}

export function differenceFindings(runs: readonly Run[], groups: readonly KernelGroup[]): Finding[] {
  const labels = runLabels(runs);
  const positions = new Map(runs.map((run, position) => [run.id, position]));
  const differences = explainDifferences(runs, groups).flatMap((explanation) => {
    const pair = [explanation.baselineId, explanation.runId].map((id) => positions.get(id) ?? 0);
    return (
      differenceFinding(
        explanation,
        pair.map((at) => runs[at]),
        pair.map((at) => labels[at]),
      ) ?? []
    );
  });
  return [...accuracyFindings(runs, groups, labels), ...differences];
}
