import type { ViewId } from '../views';
import type { Chart } from './chart';
import { energyCharts } from './energy-charts';
import { instructionCharts } from './instruction-charts';
import { memoryCharts } from './memory-charts';
import { overviewCharts } from './overview-charts';
import type { ChartSubject } from './subject';
import { timingCharts } from './timing-charts';

/** The charts of each view, in the window and in reports. Each lists only those that the subject has data for. */
export const CHARTS = {
  overview: overviewCharts,
  instructions: instructionCharts,
  memory: memoryCharts,
  timing: timingCharts,
  energy: energyCharts,
} satisfies Partial<Record<ViewId, (subject: ChartSubject) => Chart[]>>;
