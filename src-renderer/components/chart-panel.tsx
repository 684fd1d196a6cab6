import { ActionIcon, Menu } from '@mantine/core';
import { IconDownload } from '@tabler/icons-react';
import type { ECElementEvent } from 'echarts/core';
import { type ReactElement, useMemo } from 'react';
import { CHARTS } from '../../src-shared/charts/catalogue';
import type { Chart } from '../../src-shared/charts/chart';
import { renderSvg } from '../../src-shared/charts/echarts';
import type { ChartSubject } from '../../src-shared/charts/subject';
import { LIGHT_THEME } from '../../src-shared/charts/theme';
import type { Focus } from '../../src-shared/selection/scope';
import { call } from '../api';
import { setFocus } from '../state/shown';
import { notifySaved } from '../state/work';
import { ChartView } from './chart-view';
import { Panel } from './panel';

/** A column of a paper, or its whole width, with type that is still legible there. */
const PAPER_WIDTH_PX = { narrow: 520, wide: 860 };
const PNG_SCALE = 3;

async function rasterise(svg: string): Promise<Uint8Array> {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
  await image.decode();
  const canvas = new OffscreenCanvas(image.width * PNG_SCALE, image.height * PNG_SCALE);
  canvas.getContext('2d')?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Uint8Array(await (await canvas.convertToBlob()).arrayBuffer());
}

/** On white, whatever the window's theme. */
async function saveChart(chart: Chart, format: 'svg' | 'png'): Promise<void> {
  const { svg } = renderSvg(chart, LIGHT_THEME, PAPER_WIDTH_PX[chart.wide ? 'wide' : 'narrow']);
  const content = format === 'svg' ? new TextEncoder().encode(svg) : await rasterise(svg);
  const path = await call('saveFile', `${chart.id}.${format}`, content);
  if (path) notifySaved(path);
}

export function SaveChartMenu({ chart }: { chart: Chart }): ReactElement {
  return (
    <Menu position="bottom-end">
      <Menu.Target>
        <ActionIcon
          className="icon-button"
          variant="subtle"
          color="gray"
          aria-label={`Save ${chart.title}`}
          title="Save as SVG or PNG"
        >
          <IconDownload size={16} />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Item onClick={() => void saveChart(chart, 'svg')}>Save as SVG…</Menu.Item>
        <Menu.Item onClick={() => void saveChart(chart, 'png')}>Save as PNG…</Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}

function followFocus({ data }: ECElementEvent): void {
  const { focus } = Object(data) as { focus?: Focus };
  if (focus) setFocus(focus);
}

export function ChartPanels({ charts }: { charts: Chart[] }): ReactElement[] {
  return charts.map((chart) => (
    <Panel
      key={chart.id}
      title={chart.title}
      caption={chart.caption}
      wide={chart.wide}
      actions={<SaveChartMenu chart={chart} />}
    >
      <ChartView chart={chart} onClick={followFocus} />
    </Panel>
  ));
}

export function useCharts(view: keyof typeof CHARTS, subject: ChartSubject): Chart[] {
  return useMemo(() => CHARTS[view](subject), [view, subject]);
}
