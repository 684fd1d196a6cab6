/** `compare --fail-on`: rules that stop a build. */
import { InputError } from '../diagnostic';
import { formatDelta, formatExact } from '../format';
import { isMetricKey, METRICS } from '../metrics';
import type { Run } from '../run';
import { compareExtras, compareMetrics, valueOf, wholeRun } from './values';

export interface GateRule {
  text: string;
  /** A key of the catalogue, or an extra's name. */
  metric: string;
  direction: 'rise' | 'fall' | 'either';
  /** A share of the baseline's value if `relative`; otherwise in the metric's own unit. */
  limit: number;
  relative: boolean;
}

export interface GateViolation {
  runId: number;
  rule: string;
  message: string;
}

const RULE = /^(.+):\s*(\+-|±|\+|-|−)?\s*(\d+(?:\.\d+)?|\.\d+)\s*(%?)$/;
const SIGNS: Record<string, GateRule['direction']> = {
  '+': 'rise',
  '-': 'fall',
  '−': 'fall',
  '+-': 'either',
  '±': 'either',
};
const WORSE = { lower: 'rise', higher: 'fall', neither: 'either' } as const;
/** Keeps a change of exactly the limit from tripping on a rounding error. */
const ROUNDING = 1e-12;

/** Reads rules such as `cycles:+5%`, `ipc:-2%` or `sharedBankConflicts:+0`. With no sign, getting worse is what counts. */
export function parseGateRules(texts: readonly string[]): GateRule[] {
  return texts
    .flatMap((text) => text.split(/,(?!\d)/))
    .map((part) => {
      const text = part.trim();
      const match = RULE.exec(text);
      if (!match) throw new InputError(`'${text}' is not a rule; write METRIC:LIMIT, such as cycles:+5% or ipc:-2.5%`);
      const [, name, sign, amount, percent] = match;
      const metric = name.trim();
      const direction = sign ? SIGNS[sign] : WORSE[isMetricKey(metric) ? METRICS[metric].better : 'neither'];
      return { text, metric, direction, limit: Number(amount) / (percent ? 100 : 1), relative: percent !== '' };
    });
}

function requiredValue(run: Run, { metric, text }: GateRule): number {
  const whole = wholeRun(run);
  const value = valueOf(whole, metric);
  if (value !== undefined) return value;
  const metrics = compareMetrics([whole]).map((row) => row.key);
  const others = compareExtras([whole]).length > 0 ? ', and the extras that `show` lists' : '';
  throw new InputError(
    `run '${run.name}' has no ${metric}, which '${text}' needs; it has ${metrics.join(', ')}${others}`,
  );
}

function violation(baseline: Run, run: Run, rule: GateRule): string | undefined {
  const [before, after] = [requiredValue(baseline, rule), requiredValue(run, rule)];
  const moved = { rise: after - before, fall: before - after, either: Math.abs(after - before) }[rule.direction];
  const allowed = rule.relative ? rule.limit * Math.abs(before) : rule.limit;
  if (moved <= allowed * (1 + ROUNDING)) return undefined;
  const unit = isMetricKey(rule.metric) ? METRICS[rule.metric].unit : 'count';
  const change = formatDelta(before, after)?.text;
  return `${rule.metric} went from ${formatExact(before, unit)} to ${formatExact(after, unit)} (${change})`;
}

/** Checks every run against the first. A metric that a run lacks is an `InputError`: a gate never passes unseen. */
export function checkGate([baseline, ...others]: readonly Run[], rules: readonly GateRule[]): GateViolation[] {
  return others.flatMap((run) =>
    rules.flatMap((rule) => {
      const cause = violation(baseline, run, rule);
      return cause ? [{ runId: run.id, rule: rule.text, message: `${run.name}: ${cause}, past ${rule.text}` }] : [];
    }),
  );
}
