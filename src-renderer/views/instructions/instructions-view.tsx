import { IconListDetails } from '@tabler/icons-react';
import type { ReactElement } from 'react';
import { ChartPanels, useCharts } from '../../components/chart-panel';
import { useLaunchDetails } from '../../components/launch-details';
import { NoData } from '../../components/no-data';
import type { ViewProps } from '../../state/queries';
import { ListingPanel } from './listing';
import { OpcodeTable } from './opcode-table';

export function InstructionsView({ subject }: ViewProps): ReactElement {
  const charts = useCharts('instructions', subject);
  const details = useLaunchDetails(subject);
  if (charts.length === 0)
    return (
      <NoData icon={IconListDetails} title="No instruction counts here" commands={['openFiles', 'showSamples']}>
        A SASS trace or a PTX launch file fills this view, down to each instruction. NVBit's instr_count and opcode_hist
        logs, GPGPU-Sim logs and Nsight Compute exports give the counts.
      </NoData>
    );
  return (
    <>
      <ChartPanels charts={charts} />
      {subject.launch && details && <ListingPanel launch={subject.launch} details={details} />}
      <OpcodeTable runs={subject.runs.filter((run) => run.opcodes)} />
    </>
  );
}
