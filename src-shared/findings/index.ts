/** Findings: rules over the numbers. They work on stored runs, and name PCs where `kernel.details` are attached. */
import { alignKernels, type KernelGroup } from '../compare/align';
import { explainDifferences } from '../compare/explain';
import { formatCount, formatPercent } from '../format';
import type { KernelDetails } from '../kernel';
import { shortKernelName } from '../kernel-name';
import { METRICS } from '../metrics';
import type { Run } from '../run';
import { acceleratorFindings } from './accelerator-rules';
import { CODE_RULES } from './code-rules';
import { differenceFindings } from './difference-rules';
import { applyRules, type Finding, type Observation, type Rule } from './finding';
import { kernelFacts, type KernelFacts } from './kernel-facts';
import { LAUNCH_RULES, LIMIT_RULES } from './timing-rules';

/** Details are read for no more runs than this; the findings of the others name no PC. */
const MOST_DETAILED_RUNS = 12;

function hotKernel({ run, share, costMetric, totals }: KernelFacts): Observation | undefined {
  // With fewer than three kernels, one is bound to take half.
  if (share <= 0.5 || new Set(run.kernels.map((kernel) => kernel.displayName)).size < 3) return undefined;
  const launches = formatCount(totals.calls, 'launch', 'launches');
  return {
    title: 'One kernel outweighs all the others',
    evidence: `It has ${formatPercent(share)} of the run's ${METRICS[costMetric].label.toLowerCase()}, in ${launches}.`,
  };
}

const SHARE_RULES: Rule<KernelFacts>[] = [{ rule: 'hot-kernel', kind: 'limit', view: 'overview', observe: hotKernel }];

const RULE_ORDER = [...SHARE_RULES, ...CODE_RULES, ...LAUNCH_RULES, ...LIMIT_RULES].map(({ rule }) => rule);

function kernelFindings(facts: KernelFacts): Finding[] {
  const { run, group, launches } = facts;
  const place = { runId: run.id, subject: shortKernelName(group.name), kernelIndex: launches.costliest.kernelIndex };
  return [
    ...applyRules([...SHARE_RULES, ...CODE_RULES, ...LAUNCH_RULES], facts, place),
    ...applyRules(LIMIT_RULES, facts, place).slice(0, 1),
  ];
}

/** Says once what holds for several runs, with the evidence of the first that can name a PC. */
function merge(alike: Finding[]): Finding {
  const told = alike.find((finding) => finding.pc !== undefined) ?? alike[0];
  const alsoIn = alike.filter((finding) => finding !== told).map((finding) => finding.runId);
  return alsoIn.length > 0 ? { ...told, alsoIn } : told;
}

function mergeAlike(findings: Finding[]): Finding[] {
  return [...Map.groupBy(findings, ({ title, subject }) => `${title}\n${subject}`).values()].map(merge);
}

/** Differences first; then kernel by kernel, the costliest first, its problems before its limit. */
export function findFindings(runs: readonly Run[], groups: readonly KernelGroup[] = alignKernels(runs)): Finding[] {
  const facts = runs.flatMap((_, position) => kernelFacts(runs, groups, position));
  const ofKernels = [...Map.groupBy(facts, ({ group }) => group).values()].map((same) => same.flatMap(kernelFindings));
  return [
    ...differenceFindings(runs, groups),
    ...ofKernels.flatMap((findings) =>
      mergeAlike(findings.sort((a, b) => RULE_ORDER.indexOf(a.rule) - RULE_ORDER.indexOf(b.rule))),
    ),
    ...mergeAlike(runs.flatMap(acceleratorFindings)),
  ];
}

/** The few launches whose details the rules would read. */
export function detailsWanted(
  runs: readonly Run[],
  groups: readonly KernelGroup[] = alignKernels(runs),
): { runId: number; kernelIndex: number }[] {
  const wanted = new Map(runs.slice(0, MOST_DETAILED_RUNS).map((run) => [run.id, new Set<number>()]));
  runs.slice(0, MOST_DETAILED_RUNS).forEach((run, position) => {
    for (const { launches } of kernelFacts(runs, groups, position))
      for (const { kernelIndex } of Object.values(launches)) wanted.get(run.id)?.add(kernelIndex);
  });
  for (const { baselineId, runId, launch } of explainDifferences(runs, groups)) {
    if (!launch) continue;
    wanted.get(baselineId)?.add(launch.baselineIndex);
    wanted.get(runId)?.add(launch.kernelIndex);
  }
  return [...wanted].flatMap(([runId, indices]) => [...indices].map((kernelIndex) => ({ runId, kernelIndex })));
}

/** Copies of the runs with `detailsWanted` attached. */
export function withWantedDetails(
  runs: readonly Run[],
  groups: readonly KernelGroup[],
  loadDetails: (runId: number, kernelIndex: number) => KernelDetails | undefined,
): Run[] {
  const wanted = Map.groupBy(detailsWanted(runs, groups), ({ runId }) => runId);
  return runs.map((run) => {
    const kernels = [...run.kernels];
    for (const { kernelIndex } of wanted.get(run.id) ?? [])
      kernels[kernelIndex] = { ...kernels[kernelIndex], details: loadDetails(run.id, kernelIndex) };
    return { ...run, kernels };
  });
}
