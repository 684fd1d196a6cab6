import type { ReactElement } from 'react';
import type { Chart } from '../../../src-shared/charts/chart';
import { searchChart } from '../../../src-shared/charts/energy-charts';
import { ChartPanels } from '../../components/chart-panel';
import { jobs } from '../../state/jobs';
import { useStore } from '../../state/store';

/** The latest layers; earlier ones have finished. */
const MOST_TRAILS = 8;

export function LiveSearches(): ReactElement {
  const charts = useStore(jobs).flatMap(({ id, title, request, improvements }): Chart[] => {
    if (request.type !== 'map' || improvements.size === 0) return [];
    const trails = [...improvements].map(([name, steps], colorSlot) => ({ name, colorSlot, improvements: steps }));
    return [{ ...searchChart(trails.slice(-MOST_TRAILS), request.objective), id: `search-${id}`, title, wide: true }];
  });
  return <ChartPanels charts={charts} />;
}
