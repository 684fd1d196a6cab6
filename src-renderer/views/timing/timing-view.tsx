import { IconClock } from '@tabler/icons-react';
import type { ReactElement } from 'react';
import { ChartPanels, useCharts } from '../../components/chart-panel';
import { DetailTables } from '../../components/detail-tables';
import { NoData } from '../../components/no-data';
import type { ViewProps } from '../../state/queries';
import { ErrorTable } from './error-table';
import { LimitsPanel } from './limits-panel';

export function TimingView(props: ViewProps): ReactElement {
  const charts = useCharts('timing', props.subject);
  if (charts.length === 0)
    return (
      <NoData icon={IconClock} title="No times here" commands={['simulate', 'openFiles']}>
        Simulate a SASS trace or a PTX launch file for stalls and timelines. Nsight Compute, Nsight Systems, nvprof and
        PyTorch profiles give measured times, and MadGraph logs give throughput.
      </NoData>
    );
  return (
    <>
      <LimitsPanel {...props} />
      <ChartPanels charts={charts} />
      <ErrorTable {...props} />
      <DetailTables subject={props.subject} view="timing" />
    </>
  );
}
