import { CHARTS } from '../../src-shared/charts/catalogue';
import type { Chart } from '../../src-shared/charts/chart';
import { renderSvg } from '../../src-shared/charts/echarts';
import { heatMapChart } from '../../src-shared/charts/heat-map';
import { chartSubject } from '../../src-shared/charts/subject';
import { LIGHT_THEME } from '../../src-shared/charts/theme';
import { ellipsise, formatCount } from '../../src-shared/format';
import { VIEWS } from '../../src-shared/views';
import type { EngineContext } from '../engine';
import type { Figure, ReportDocument, Section } from './document';
import { levelTable, loopNests } from './sections/accelerator';
import { diagnosticBlocks, metricTables, provenanceBlocks } from './sections/appendix';
import { errorTables, kernelTables, layerTables, normalisedTable } from './sections/comparison-tables';
import { hotInstructions } from './sections/instructions';
import { analyseTraces, footprintTable, strideTable } from './sections/memory';
import { findingBlocks, summaryBlocks } from './sections/summary';
import type { Selection } from './selection';

/** Scaled to an A4 page's text, a chart's labels come out at about 7.5 points. */
const CHART_WIDTH_PX = 800;
/** Labels are laid out for Helvetica, whose digits are this wide. A reader's wider font would be clipped. */
const FIT_TEXT = '<style>text { font-size-adjust: ch-width 0.556 !important; }</style>';
const NOT_IN_XML = /(?![\t\n\r])\p{Cc}/gu;
const LONGEST_TITLE = 120;

function figureOf(chart: Chart): Figure {
  const { id, title, caption } = chart;
  const { svg, heightPx } = renderSvg(chart, LIGHT_THEME, CHART_WIDTH_PX);
  const fitted = svg.replace(NOT_IN_XML, '\uFFFD').replace(/<\/svg>$/, `${FIT_TEXT}</svg>`);
  return { type: 'figure', id, title, caption, svg: fitted, widthPx: CHART_WIDTH_PX, heightPx };
}

function titleOf({ runs }: Selection): string {
  if (runs.length === 1) return runs[0].name;
  const workloads = [...new Set(runs.map((run) => run.workload))];
  const subject = workloads.length > 3 ? formatCount(workloads.length, 'workload') : workloads.join(', ');
  return `${subject}: ${runs.length} runs compared`;
}

/** The sections follow the window's views, and draw the same charts. */
export function compose(selection: Selection, title: string | undefined, context: EngineContext): ReportDocument {
  const { labels, loadDetails } = selection;
  const analyses = analyseTraces(selection, context);
  const subject = chartSubject(selection, { loadDetails });
  for (const { position, reuse } of analyses) subject.runs[position].reuse = reuse;
  // Two views may show the same chart, and a report has it once.
  const drawn = new Set<string>();
  const figures = (view: keyof typeof CHARTS): Figure[] =>
    CHARTS[view](subject)
      .filter(({ title }) => !drawn.has(title) && drawn.add(title))
      .map(figureOf);
  const accesses = analyses.flatMap((analysis) => {
    const chart = heatMapChart(analysis.map);
    const own = { id: `${chart.id}-${analysis.position + 1}`, title: `${chart.title} in ${labels[analysis.position]}` };
    return [figureOf({ ...chart, ...own }), ...strideTable(selection, analysis)];
  });
  const sections: Section[] = [
    { title: 'Summary', blocks: summaryBlocks(selection) },
    { title: 'Findings', blocks: findingBlocks(selection) },
    {
      title: VIEWS.overview,
      blocks: [
        ...figures('overview'),
        ...normalisedTable(selection),
        ...kernelTables(selection),
        ...layerTables(selection),
      ],
    },
    { title: VIEWS.instructions, blocks: figures('instructions') },
    { title: VIEWS.memory, blocks: [...figures('memory'), ...footprintTable(selection, analyses), ...accesses] },
    {
      title: VIEWS.timing,
      blocks: [...figures('timing'), ...hotInstructions(selection, subject.launch), ...errorTables(selection)],
    },
    { title: VIEWS.energy, blocks: [...figures('energy'), ...levelTable(selection), ...loopNests(selection)] },
    { title: VIEWS.diagnostics, blocks: diagnosticBlocks(selection) },
    { title: 'Provenance', blocks: provenanceBlocks(selection) },
    { title: 'All metrics', blocks: metricTables(selection) },
  ];
  return {
    title: title || ellipsise(titleOf(selection), LONGEST_TITLE),
    subtitle: `Warpscope report · ${new Date().toISOString().slice(0, 10)}`,
    sections: sections.filter(({ blocks }) => blocks.length > 0),
  };
}
