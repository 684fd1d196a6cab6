import { maxBy } from '../../../src-shared/collections';
import type { HeatMap, Span } from '../../../src-shared/memory-analysis';

export type Viewport = Pick<HeatMap, 'time' | 'offsets'>;

/** A rectangle in shares of the plot, from its lower left corner. It may reach beyond the plot. */
export interface Region {
  x: Span;
  y: Span;
}

const NARROWEST = { requests: 4, bytes: 32 };

function within([from, to]: Span, [first, last]: Span, total: number, narrowest: number): Span {
  const length = Math.min(Math.max(Math.round((last - first) * (to - from)), narrowest), total);
  const centre = from + ((first + last) / 2) * (to - from);
  const start = Math.min(Math.max(Math.round(centre - length / 2), 0), total - length);
  return [start, start + length];
}

/** What to ask for so that the region fills the plot, kept inside the trace. */
export function zoomTo(
  map: Pick<HeatMap, 'time' | 'offsets' | 'totalRequests' | 'totalBytes'>,
  { x, y }: Region,
): Viewport {
  return {
    time: within(map.time, x, map.totalRequests, NARROWEST.requests),
    offsets: within(map.offsets, y, map.totalBytes, NARROWEST.bytes),
  };
}

/** The region that is `scale` times the plot, and leaves the point where it is. */
export function around(scale: number, x = 0.5, y = 0.5): Region {
  return { x: [x - x * scale, x + (1 - x) * scale], y: [y - y * scale, y + (1 - y) * scale] };
}

export function shifted(right: number, up: number): Region {
  return { x: [right, 1 + right], y: [up, 1 + up] };
}

/** Zooms in on the accesses nearest the middle, since the middle itself is often empty. */
export function towardsData({ cells, columns, rows }: HeatMap, scale: number): Region {
  const points = cells.column.map((column, at) => [(column + 0.5) / columns, (cells.row[at] + 0.5) / rows]);
  const [x, y] = maxBy(points, ([x, y]) => -Math.hypot(x - 0.5, y - 0.5)) ?? [0.5, 0.5];
  return { x: [x - scale / 2, x + scale / 2], y: [y - scale / 2, y + scale / 2] };
}
