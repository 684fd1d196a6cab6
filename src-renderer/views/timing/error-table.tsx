import { type ReactElement, useState } from 'react';
import type { ErrorSummary } from '../../../src-shared/compare/correlation';
import { METRICS } from '../../../src-shared/metrics';
import { numberColumn, runColumns, textColumn } from '../../components/columns';
import { TablePanel } from '../../components/table-panel';
import { RunSelect } from '../../components/values';
import type { ViewProps } from '../../state/queries';

const ERROR = {
  unit: 'fraction',
  definition: 'The sum of the absolute differences, launch by launch, over the measured total. Errors never cancel.',
};
const CORRELATION = { unit: 'ratio', definition: "Pearson's r over the launches. It needs three that differ." };

export function ErrorTable({ analysis: { accuracy }, subject: { runs } }: ViewProps): ReactElement | null {
  const [chosenId, setChosenId] = useState<number>();
  const chosen = accuracy.find(({ simulatedId }) => simulatedId === chosenId) ?? accuracy.at(0);
  if (!chosen?.errors.length) return null;
  const pair = [chosen.measuredId, chosen.simulatedId].flatMap((id) => runs.filter((run) => run.id === id));
  const simulated = runs.filter((run) => accuracy.some(({ simulatedId }) => simulatedId === run.id));
  return (
    <TablePanel
      title="Error against the measurement"
      caption="Over all the launches that both runs have."
      actions={<RunSelect label="Simulated run" runs={simulated} chosen={pair[1]} onChange={setChosenId} />}
      columns={[
        textColumn<ErrorSummary>('Metric', (row) => METRICS[row.metric].label),
        ...runColumns<ErrorSummary>(pair, {
          valueOf: (row, run) => (run === 0 ? row.measured : row.simulated),
          kindOf: (row) => ({ ...METRICS[row.metric], better: 'neither' }),
        }),
        numberColumn<ErrorSummary>('Error', ERROR, (row) => row.error, 90),
        numberColumn<ErrorSummary>('Correlation', CORRELATION, (row) => row.correlation),
      ]}
      rows={chosen.errors}
    />
  );
}
