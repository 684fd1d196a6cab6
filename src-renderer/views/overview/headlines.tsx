import type { ReactElement } from 'react';
import type { SubjectRun } from '../../../src-shared/charts/subject';
import { topBy } from '../../../src-shared/collections';
import { type MetricKey, METRICS } from '../../../src-shared/metrics';
import { Delta, RunDot, RunName, Value } from '../../components/values';

// prettier-ignore
const HEADLINES: MetricKey[] = [
  'energyPj', 'pjPerCompute', 'cycles', 'durationNs', 'utilization', 'eventsPerSecond', 'powerW', 'warpInstructions',
  'l2HitRate', 'dramBytesRead', 'ipc', 'achievedOccupancy', 'laneEfficiency', 'l1HitRate', 'sectorsPerRequest',
  'memoryRequests', 'sharedBankConflicts', 'threadInstructions', 'computes', 'globalLoadSectors',
];

const CARDS_PER_ROW = 4;
const MOST_LINES = 8;

/** The metrics that say most, among those that most of the runs have. */
export function headlineMetrics(runs: Pick<SubjectRun, 'metrics'>[], count: number): MetricKey[] {
  const holders = (key: MetricKey): number => runs.filter((run) => run.metrics[key] !== undefined).length;
  const known = HEADLINES.filter((key) => holders(key) > 0);
  const chosen = topBy(known, count, (key) => Math.min(holders(key), 2));
  return known.filter((key) => chosen.includes(key));
}

export function Headlines({ runs }: { runs: SubjectRun[] }): ReactElement | null {
  const keys = headlineMetrics(runs, runs.length > 3 ? CARDS_PER_ROW : 2 * CARDS_PER_ROW);
  if (keys.length === 0) return null;
  const columnCount = keys.length === 5 || keys.length === 6 ? 3 : Math.min(keys.length, CARDS_PER_ROW);
  return (
    <div
      className="cards"
      style={{ gridTemplateColumns: `repeat(${columnCount}, minmax(min-content, 1fr))` }}
      data-single={runs.length === 1 || undefined}
    >
      {keys.map((key) => (
        <div key={key} className="card" role="group" aria-label={METRICS[key].label}>
          <h2 title={METRICS[key].definition}>{METRICS[key].label}</h2>
          {runs.slice(0, MOST_LINES).map((run, position) => (
            <div key={run.id} className="card-line">
              {runs.length > 1 && (columnCount > 2 ? <RunDot run={run} /> : <RunName run={run} short />)}
              <Value value={run.metrics[key]} kind={METRICS[key]} />
              {position > 0 && <Delta baseline={runs[0].metrics[key]} value={run.metrics[key]} kind={METRICS[key]} />}
            </div>
          ))}
          {runs.length > MOST_LINES && <small>{runs.length - MOST_LINES} more under All metrics</small>}
        </div>
      ))}
    </div>
  );
}
