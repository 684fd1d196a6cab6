import { useElementSize, useIntersection, useMergedRef } from '@mantine/hooks';
import type { ECElementEvent, EChartsType } from 'echarts/core';
import { type ReactElement, useEffect, useEffectEvent, useMemo, useRef } from 'react';
import type { Chart } from '../../src-shared/charts/chart';
import { init, renderSvg } from '../../src-shared/charts/echarts';
import { useChartTheme } from '../theme';

interface Props {
  chart: Chart;
  onClick?: (event: ECElementEvent) => void;
}

/** A chart grows to the height of its neighbour, up to this. */
const MOST_STRETCHED_PX = 480;

/** ECharts' first drawing takes twice as long as later ones, so it is best made while nobody waits. */
let hasDrawn = false;

/** Its height is reserved at once, but it is drawn only once it is in view, so a long page changes quickly. */
export function ChartView({ chart, onClick }: Props): ReactElement {
  const theme = useChartTheme();
  const { ref: sizeRef, width, height } = useElementSize<HTMLDivElement>();
  const { ref: viewRef, entry } = useIntersection<HTMLDivElement>();
  const frameRef = useMergedRef(sizeRef, viewRef);
  const surface = useRef<HTMLDivElement>(null);
  const instance = useRef<EChartsType>(undefined);
  const drawn = useRef<{ drawing: unknown; height: number }>(undefined);
  const widthPx = Math.round(width);
  const drawing = useMemo(() => chart.draw({ theme, widthPx: widthPx || 600 }), [chart, theme, widthPx]);
  const inView = entry?.isIntersecting ?? false;
  const click = useEffectEvent((event: ECElementEvent) => onClick?.(event));

  useEffect(() => {
    if (!inView || widthPx === 0 || (drawn.current?.drawing === drawing && drawn.current.height === height)) return;
    const size = { width: widthPx, height: Math.max(height, drawing.heightPx) };
    if (!instance.current) {
      instance.current = init(surface.current, null, { renderer: 'svg', ...size });
      instance.current.on('click', (event) => click(event));
    }
    const view = instance.current;
    const isNew = drawn.current?.drawing !== drawing;
    if (view.getWidth() !== size.width || view.getHeight() !== size.height) {
      // Resizing draws what is there once more.
      if (isNew) view.clear();
      view.resize(size);
    }
    if (isNew) view.setOption(drawing.option, { notMerge: true });
    drawn.current = { drawing, height };
    hasDrawn = true;
  }, [inView, drawing, widthPx, height]);
  useEffect(() => {
    if (hasDrawn || !entry) return;
    const handle = requestIdleCallback(() => {
      if (!hasDrawn) renderSvg(chart, theme, widthPx);
      hasDrawn = true;
    });
    return () => cancelIdleCallback(handle);
  }, [entry, chart, theme, widthPx]);
  useEffect(() => () => instance.current?.dispose(), []);

  return (
    <div
      ref={frameRef}
      className="chart"
      style={{ minHeight: drawing.heightPx, maxHeight: Math.max(drawing.heightPx, MOST_STRETCHED_PX) }}
      role="img"
      aria-label={chart.title}
    >
      <div ref={surface} />
    </div>
  );
}
