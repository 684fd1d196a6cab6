/** Amounts of work, as `LaunchRun.work` counts it. A million take about a sixth of a second. */
export const DEFAULT_BUDGET = {
  /** A launch that is expected to take less is timed whole. Once a run has taken as much, like launches reuse timings. */
  exact: 12e6,
  /** Before the first window, before each later one, and a window itself. */
  opening: 2e6,
  settling: 0.6e6,
  window: 2e6,
  /** Where all resident blocks together take less, blocks are skipped whole, and a window lasts for a whole wave of them. */
  wave: 4e6,
  /** For all windows of a launch, while they agree. */
  launch: 8e6,
  /** A run that has taken this much makes do with smaller windows. */
  run: 40e6,
};

export type SamplingBudget = typeof DEFAULT_BUDGET;

export function scaledBudget(budget: SamplingBudget, factor: number): SamplingBudget {
  return Object.fromEntries(Object.entries(budget).map(([key, work]) => [key, work * factor])) as SamplingBudget;
}
