import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { IconZoomIn, IconZoomOut, IconZoomReset } from '@tabler/icons-react';
import { type ReactElement, type ReactNode, useEffect, useMemo, useState } from 'react';
import { HEAT_MAP_FRAME, heatMapChart } from '../../../src-shared/charts/heat-map';
import type { MemoryAnalysisRequest } from '../../../src-shared/memory-analysis';
import { SaveChartMenu } from '../../components/chart-panel';
import { ChartView } from '../../components/chart-view';
import { IconButton, Panel } from '../../components/panel';
import { queryJob } from '../../state/jobs';
import { showInstruction } from '../../state/shown';
import { TracePending } from './trace-pending';
import { around, type Region, towardsData, type Viewport, zoomTo } from './zoom';
import { ZoomSurface } from './zoom-surface';

interface Props {
  request: MemoryAnalysisRequest;
  /** The launch, where it is not the whole run. */
  of?: string;
  actions: ReactNode;
  onReady: (isReady: boolean) => void;
}

const CELLS = { columns: 200, rows: 96 };
const ZOOM_STEP = 4;

export function HeatMapPanel({ request, of, actions, onReady }: Props): ReactElement {
  const [viewport, setViewport] = useState<Viewport>();
  const {
    data: map,
    error,
    isFetching,
  } = useQuery({
    queryKey: ['heatMap', request, viewport],
    queryFn: ({ signal }) => queryJob({ type: 'heatMap', ...request, ...viewport, ...CELLS }, signal),
    placeholderData: keepPreviousData,
    structuralSharing: false,
  });
  const chart = useMemo(() => map && heatMapChart(map), [map]);
  const isReady = map !== undefined;
  useEffect(() => onReady(isReady), [onReady, isReady]);

  const title = `Addresses over time${of ? `: ${of}` : ''}`;
  if (!map || !chart)
    return (
      <Panel title={title} wide actions={actions}>
        <div style={{ height: HEAT_MAP_FRAME.heightPx }}>
          <TracePending doing="Reading the trace" error={error} />
        </div>
      </Panel>
    );
  if (map.totalRequests === 0)
    return <Panel title={title} caption="Nothing here accesses global memory." wide actions={actions} />;

  const zoom = (region: Region): void => setViewport(zoomTo(map, region));
  const zoomIn = (): void => zoom(towardsData(map, 1 / ZOOM_STEP));
  const reset = (): void => setViewport(undefined);
  return (
    <Panel
      title={title}
      caption="Drag a rectangle to zoom, down to single accesses. Click one to see its instruction."
      wide
      actions={
        <>
          {actions}
          <IconButton label="Zoom in" icon={IconZoomIn} onClick={zoomIn} />
          <IconButton
            label="Zoom out"
            icon={IconZoomOut}
            disabled={!viewport}
            onClick={() => zoom(around(ZOOM_STEP))}
          />
          <IconButton label="Show everything" icon={IconZoomReset} disabled={!viewport} onClick={reset} />
          <SaveChartMenu chart={chart} />
        </>
      }
    >
      <div aria-busy={isFetching}>
        <ZoomSurface onZoom={zoom} onZoomIn={zoomIn} onReset={reset}>
          <ChartView
            chart={chart}
            onClick={({ seriesIndex = 0, dataIndex }) => {
              const instruction = chart.instructionAt(seriesIndex, dataIndex);
              if (instruction) showInstruction(request.runId, instruction.kernelIndex, instruction.pc);
            }}
          />
        </ZoomSurface>
      </div>
      <p className="footnote">{chart.caption}</p>
    </Panel>
  );
}
