import { useThrottledValue } from '@mantine/hooks';
import { type ReactElement, useMemo } from 'react';
import { searchChart } from '../../../src-shared/charts/energy-charts';
import { ChartPanels } from '../../components/chart-panel';
import { jobs, type RunningJob } from '../../state/jobs';
import { useStore } from '../../state/store';

/** The latest layers; earlier ones have finished. */
const MOST_TRAILS = 8;
/** Drawing every improvement would take more time than finding it. */
const REDRAW_MS = 500;

function LiveSearch({ job: { id, title, request, improvements } }: { job: RunningJob }): ReactElement {
  const drawn = useThrottledValue(improvements, REDRAW_MS);
  const objective = request.type === 'map' ? request.objective : undefined;
  const charts = useMemo(() => {
    const trails = [...drawn].map(([name, steps], colorSlot) => ({ name, colorSlot, improvements: steps }));
    return [{ ...searchChart(trails.slice(-MOST_TRAILS), objective), id: `search-${id}`, title, wide: true }];
  }, [drawn, objective, id, title]);
  return <ChartPanels charts={charts} />;
}

export function LiveSearches(): ReactElement[] {
  return useStore(jobs)
    .filter(({ request, improvements }) => request.type === 'map' && improvements.size > 0)
    .map((job) => <LiveSearch key={job.id} job={job} />);
}
