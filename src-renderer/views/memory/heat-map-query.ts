import type { UseQueryOptions } from '@tanstack/react-query';
import { useEffect } from 'react';
import type { HeatMap, MemoryAnalysisRequest } from '../../../src-shared/memory-analysis';
import { queryJob } from '../../state/jobs';
import { queryClient, type ViewProps } from '../../state/queries';
import { tracesOf } from './traces';
import type { Viewport } from './zoom';

const CELLS = { columns: 200, rows: 96 };
/** A long trace's map appears at once, and grows as the rest is read: ever more rarely, since drawing delays reading. */
const READING_MS = { first: 40, second: 2000 };
/** The pause before further reading, which would take the processor from the drawing. */
const DRAWING_MS = 150;

export function heatMapQuery(request: MemoryAnalysisRequest, viewport?: Viewport): UseQueryOptions<HeatMap> {
  return {
    queryKey: ['heatMap', request, viewport],
    queryFn: ({ queryKey, signal }) => {
      const drawings = queryClient.getQueryState(queryKey)?.dataUpdateCount ?? 0;
      const readingMs = drawings === 0 ? READING_MS.first : READING_MS.second * drawings ** 2;
      const withinMs = viewport ? undefined : readingMs;
      return queryJob({ type: 'heatMap', ...request, ...viewport, ...CELLS, withinMs }, signal);
    },
    refetchInterval: ({ state }) => (state.data && state.data.fractionRead < 1 && !state.error ? DRAWING_MS : false),
    refetchIntervalInBackground: true,
    structuralSharing: false,
  };
}

/** Starts the worker and has it make the first drawing, while the user looks at another view. */
export function usePreloadedHeatMap(props: ViewProps | undefined): void {
  useEffect(() => {
    const trace = props && tracesOf(props).at(0);
    if (!trace) return;
    const handle = requestIdleCallback(() => void queryClient.prefetchQuery(heatMapQuery(trace.request)));
    return () => cancelIdleCallback(handle);
  }, [props]);
}
