import { type ReactElement, type ReactNode, useState } from 'react';
import type { Contribution, Explanation } from '../../../src-shared/compare/explain';
import { formatPc, formatValue } from '../../../src-shared/format';
import { METRICS } from '../../../src-shared/metrics';
import { STALL_REASONS } from '../../../src-shared/stalls';
import { numberColumn, runColumns, textColumn } from '../../components/columns';
import { TablePanel } from '../../components/table-panel';
import { KernelName, type Kind, RunSelect } from '../../components/values';
import type { ViewProps } from '../../state/queries';
import { showInstruction } from '../../state/shown';

interface Row extends Contribution {
  by: string;
  name: string;
  kind: Kind;
  shown?: ReactNode;
}

const MOST_OF_A_KIND = 4;
/** The parts of a smaller change would be shares of next to nothing. */
const LEAST_CHANGE = 0.01;
const WARP_CYCLES: Kind = { unit: 'cycles', better: 'lower', definition: 'Warp cycles: summed over all warps.' };
const SHARE: Kind = {
  unit: 'fraction',
  definition: 'Of the net change among the parts of its kind. It is negative for a part that moved against the rest.',
};

function rowsOf({ metric, runId, launch, kernels, layers, levels, stalls, pcs }: Explanation): Row[] {
  const kind = METRICS[metric];
  const lists: Row[][] = [
    kernels.map((part) => ({ ...part, by: 'Kernel', kind, shown: <KernelName name={part.name} /> })),
    layers.map((part) => ({ ...part, by: 'Layer', kind })),
    levels.map((part) => ({ ...part, by: 'Level', kind: METRICS.energyPj })),
    stalls.map((part) => ({ ...part, by: 'Stall reason', name: STALL_REASONS[part.reason].label, kind: WARP_CYCLES })),
    pcs.map((part) => {
      const name = `${formatPc(part.pc)} ${part.text}`;
      const open = (): void => showInstruction(runId, launch?.kernelIndex ?? 0, part.pc);
      const shown = (
        <button className="link code" onClick={open}>
          {name}
        </button>
      );
      return { ...part, by: 'Instruction', name, kind: WARP_CYCLES, shown };
    }),
  ];
  return lists.flatMap((list) => list.slice(0, MOST_OF_A_KIND));
}

export function Differences({ analysis, subject: { runs } }: ViewProps): ReactElement | null {
  const [chosenId, setChosenId] = useState<number>();
  const explanations = analysis.explanations.filter(
    (one) => Math.abs(one.value - one.baseline) > LEAST_CHANGE * one.baseline && rowsOf(one).length > 0,
  );
  const explanation = explanations.find(({ runId }) => runId === chosenId) ?? explanations.at(0);
  if (!explanation) return null;
  const pair = [explanation.baselineId, explanation.runId].flatMap((id) => runs.filter((run) => run.id === id));
  const { label, unit } = METRICS[explanation.metric];
  const note =
    explanation.stalls.length > 0 ? ' Stall reasons and instructions count warp cycles, summed over all warps.' : '';
  const explained = runs.filter((run) => explanations.some(({ runId }) => runId === run.id));
  return (
    <TablePanel
      title="Where the difference lies"
      caption={`${label} went from ${formatValue(explanation.baseline, unit)} to ${formatValue(explanation.value, unit)}.${note}`}
      actions={<RunSelect label="Run to explain" runs={explained} chosen={pair[1]} onChange={setChosenId} />}
      columns={[
        textColumn<Row>('By', (row) => row.by, 110),
        { ...textColumn<Row>('Part', (row) => row.name), cell: (row) => row.shown ?? row.name },
        ...runColumns<Row>(pair, {
          valueOf: (row, run) => (run === 0 ? row.baseline : row.value),
          kindOf: (row) => row.kind,
        }),
        numberColumn<Row>('Share of change', SHARE, (row) => row.share, 130),
      ]}
      rows={rowsOf(explanation)}
      visibleRows={12}
      fixedOrder
    />
  );
}
