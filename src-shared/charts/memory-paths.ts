/** What the memory chart shows: the units, the links between them, and each run's figures for those. */
import { changeAt, estimateMark, type Change } from '../compare/standing';
import { formatValue } from '../format';
import { type MetricKey, METRICS } from '../metrics';
import type { SubjectRun } from './subject';

const SECTOR_BYTES = 32;
/** A wavefront can carry a word from each of the 32 banks. */
const WAVEFRONT_BYTES = 128;
/** A link that carries less than this share of the busiest one's bytes in every run shows no change, as even −100% means nothing. */
const TRIFLE_SHARE = 0.001;

export interface Gauge {
  label: string;
  key: MetricKey;
  /** Where the metric counts pieces, and their bytes are shown. */
  bytesEach?: number;
  /** Of the link's peak. */
  shareOf?(run: SubjectRun, bytes: number): number | undefined;
}

export interface Reading {
  text: string;
  change?: Change;
  share?: number;
}

function quotient(amount: number, ...capacity: (number | undefined)[]): number | undefined {
  const share = capacity.reduce<number>((rest, factor) => rest / (factor ?? NaN), amount);
  return Number.isFinite(share) ? share : undefined;
}

function ofL1({ metrics, l1PassesPerCycle }: SubjectRun, bytes: number): number | undefined {
  return quotient(bytes, WAVEFRONT_BYTES, l1PassesPerCycle, metrics.cycles);
}

export function ofDram({ metrics, peaks }: SubjectRun, bytes: number): number | undefined {
  return quotient(bytes * 1e9, peaks?.dramBytesPerSecond, metrics.durationNs);
}

// prettier-ignore
export const GAUGES = {
  globalLoads: { label: 'Global loads', key: 'globalLoadSectors', bytesEach: SECTOR_BYTES, shareOf: ofL1 },
  globalStores: { label: 'Global stores', key: 'globalStoreSectors', bytesEach: SECTOR_BYTES, shareOf: ofL1 },
  sharedLoads: { label: 'Shared loads', key: 'sharedLoadWavefronts', bytesEach: WAVEFRONT_BYTES, shareOf: ofL1 },
  sharedStores: { label: 'Shared stores', key: 'sharedStoreWavefronts', bytesEach: WAVEFRONT_BYTES, shareOf: ofL1 },
  l2Reads: { label: 'L2 reads', key: 'l2ReadSectors', bytesEach: SECTOR_BYTES, shareOf: (run) => run.metrics.l2OutputBusy },
  l2Writes: { label: 'L2 writes', key: 'l2WriteSectors', bytesEach: SECTOR_BYTES, shareOf: (run) => run.metrics.l2InputBusy },
  dramReads: { label: 'DRAM reads', key: 'dramBytesRead', bytesEach: 1, shareOf: ofDram },
  dramWrites: { label: 'DRAM writes', key: 'dramBytesWritten', bytesEach: 1, shareOf: ofDram },
  l1Hits: { label: 'Load hit rate', key: 'l1HitRate' },
  l2Hits: { label: 'Read hit rate', key: 'l2HitRate' },
  conflicts: { label: 'Bank conflicts', key: 'sharedBankConflicts' },
} satisfies Record<string, Gauge>;

function busiestLinkBytes({ metrics }: SubjectRun): number {
  return Math.max(...Object.values<Gauge>(GAUGES).map(({ key, bytesEach = 0 }) => (metrics[key] ?? 0) * bytesEach));
}

/** By run; undefined where a run lacks the metric. */
export function readingsOf(runs: SubjectRun[], gauge: Gauge): (Reading | undefined)[] {
  const { key, bytesEach } = gauge;
  const quantity = { ...METRICS[key], key, ...(bytesEach && { unit: 'bytes' }) };
  const values = runs.map(({ metrics }) => (metrics[key] === undefined ? undefined : metrics[key] * (bytesEach ?? 1)));
  const standings = runs.map((run) => run.standing);
  const isTrifle =
    bytesEach !== undefined && runs.every((run, at) => (values[at] ?? 0) < TRIFLE_SHARE * busiestLinkBytes(run));
  return values.map((value, position) =>
    value === undefined
      ? undefined
      : {
          text: estimateMark(standings[position], quantity) + formatValue(value, quantity.unit),
          change: isTrifle ? undefined : changeAt(standings, (at) => values[at], position, quantity),
          share: gauge.shareOf?.(runs[position], value),
        },
  );
}
