import { METRIC_KEYS, METRICS, type MetricKey, type Metrics } from './metrics';

function quotient(dividend: number | undefined, divisor: number | undefined, scale = 1): number | undefined {
  return dividend === undefined || !divisor ? undefined : (dividend / divisor) * scale;
}

const DERIVATIONS: [MetricKey, (metrics: Metrics) => number | undefined][] = [
  ['ipc', (m) => quotient(m.warpInstructions, m.cycles)],
  ['laneEfficiency', (m) => quotient(m.threadInstructions, m.warpInstructions, 1 / 32)],
  ['sectorsPerRequest', (m) => quotient(m.globalLoadSectors, m.globalLoadRequests)],
  ['l1HitRate', (m) => quotient(m.globalLoadSectorHits, m.globalLoadSectors)],
  ['l2HitRate', (m) => quotient(m.l2ReadSectorHits, m.l2ReadSectors)],
  ['dramBandwidth', (m) => quotient(dramBytes(m), m.durationNs, 1e9)],
  ['pjPerCompute', (m) => quotient(m.energyPj, m.computes)],
];

function dramBytes({ dramBytesRead, dramBytesWritten }: Metrics): number | undefined {
  return dramBytesRead === undefined || dramBytesWritten === undefined ? undefined : dramBytesRead + dramBytesWritten;
}

/** Adds the rates that follow from the counts. A rate that the source states itself is kept. */
export function withDerived(metrics: Metrics): Metrics {
  const result = { ...metrics };
  for (const [key, derive] of DERIVATIONS) {
    const value = metrics[key] ?? derive(metrics);
    if (value !== undefined) result[key] = value;
  }
  return result;
}

function timeWeightedMean(parts: Metrics[], key: MetricKey): number {
  const clock = (['cycles', 'durationNs'] as const).find((time) => parts.every((part) => part[time]));
  let sum = 0;
  let weights = 0;
  for (const part of parts) {
    const weight = clock ? (part[clock] ?? 0) : 1;
    sum += (part[key] ?? 0) * weight;
    weights += weight;
  }
  return sum / weights;
}

/** The metrics of a whole, from those of its kernels or layers. Each is totalled over the parts that have it. */
export function totalMetrics(parts: readonly { metrics: Metrics }[]): Metrics {
  const all = parts.map((part) => part.metrics);
  const totals: Metrics = {};
  const statedRates: Metrics = {};
  for (const key of METRIC_KEYS) {
    const known = all.filter((metrics) => metrics[key] !== undefined);
    if (known.length === 0) continue;
    const { total } = METRICS[key];
    if (total === 'sum') totals[key] = known.reduce((sum, metrics) => sum + (metrics[key] ?? 0), 0);
    else (total === 'mean' ? totals : statedRates)[key] = timeWeightedMean(known, key);
  }
  return { ...statedRates, ...withDerived(totals) };
}
