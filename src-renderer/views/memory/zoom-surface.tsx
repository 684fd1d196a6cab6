import { useEventListener } from '@mantine/hooks';
import { type KeyboardEvent, type MouseEvent, type ReactElement, type ReactNode, useState } from 'react';
import { HEAT_MAP_FRAME } from '../../../src-shared/charts/heat-map';
import type { Span } from '../../../src-shared/memory-analysis';
import { around, type Region, shifted } from './zoom';

interface Props {
  onZoom: (region: Region) => void;
  onZoomIn: () => void;
  onReset: () => void;
  children: ReactNode;
}

type Point = [x: number, y: number];

const { left, right, top, bottom } = HEAT_MAP_FRAME;
/** Of the plot. A shorter drag is a click, and a thinner one zooms along one axis alone. */
const SHORTEST_DRAG = 0.012;
const PAN = 0.25;

function pointOf({ clientX, clientY, currentTarget }: MouseEvent | WheelEvent): Point {
  const box = (currentTarget as Element).getBoundingClientRect();
  const x = (clientX - box.left - left) / (box.width - left - right);
  const y = (box.bottom - bottom - clientY) / (box.height - top - bottom);
  return [Math.min(Math.max(x, 0), 1), Math.min(Math.max(y, 0), 1)];
}

function regionBetween(from: Point, to: Point): Region | undefined {
  const [x, y] = [0, 1].map((axis): Span | undefined =>
    Math.abs(from[axis] - to[axis]) < SHORTEST_DRAG
      ? undefined
      : [Math.min(from[axis], to[axis]), Math.max(from[axis], to[axis])],
  );
  return (x ?? y) && { x: x ?? [0, 1], y: y ?? [0, 1] };
}

/** Turns drags, the wheel and keys over the heat map into regions of its plot. */
export function ZoomSurface({ onZoom, onZoomIn, onReset, children }: Props): ReactElement {
  const [drag, setDrag] = useState<{ from: Point; to: Point }>();
  const region = drag && regionBetween(drag.from, drag.to);
  const wheelRef = useEventListener<'wheel', HTMLDivElement>(
    'wheel',
    (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      onZoom(around(event.deltaY < 0 ? 0.5 : 2, ...pointOf(event)));
    },
    { passive: false },
  );

  function onKeyDown(event: KeyboardEvent): void {
    const keys: Record<string, (() => void) | undefined> = {
      '+': onZoomIn,
      '=': onZoomIn,
      '-': () => onZoom(around(4)),
      '0': onReset,
      ArrowLeft: () => onZoom(shifted(-PAN, 0)),
      ArrowRight: () => onZoom(shifted(PAN, 0)),
      ArrowUp: () => onZoom(shifted(0, PAN)),
      ArrowDown: () => onZoom(shifted(0, -PAN)),
    };
    if (event.ctrlKey || event.metaKey || !keys[event.key]) return;
    event.preventDefault();
    keys[event.key]?.();
  }

  function endDrag(): void {
    if (region) onZoom(region);
    setDrag(undefined);
  }

  const percent = (share: number): string => `${share * 100}%`;
  return (
    <div
      ref={wheelRef}
      className="zoom-surface"
      role="application"
      aria-label="Heat map. Plus and minus zoom, the arrows pan, and 0 shows everything."
      tabIndex={0}
      onKeyDown={onKeyDown}
      onMouseDown={(event) => event.button === 0 && setDrag({ from: pointOf(event), to: pointOf(event) })}
      onMouseMove={(event) => drag && setDrag({ ...drag, to: pointOf(event) })}
      onMouseUp={endDrag}
      onMouseLeave={endDrag}
    >
      {children}
      {region && (
        <div className="zoom-plot" style={{ left, right, top, bottom }}>
          <div
            style={{
              left: percent(region.x[0]),
              right: percent(1 - region.x[1]),
              bottom: percent(region.y[0]),
              top: percent(1 - region.y[1]),
            }}
          />
        </div>
      )}
    </div>
  );
}
