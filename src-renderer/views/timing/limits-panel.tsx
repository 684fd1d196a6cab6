import { Button } from '@mantine/core';
import type { ReactElement } from 'react';
import { formatNumber } from '../../../src-shared/format';
import type { Bottleneck } from '../../../src-shared/gpu';
import { shortKernelName } from '../../../src-shared/kernel-name';
import { METRICS } from '../../../src-shared/metrics';
import { codeColumn, numberColumn, textColumn } from '../../components/columns';
import type { Column } from '../../components/data-table';
import { Panel, Pending } from '../../components/panel';
import { TablePanel } from '../../components/table-panel';
import { CellBar, RunSelect } from '../../components/values';
import { findLimits, limits, limitsKey } from '../../state/limits';
import type { ViewProps } from '../../state/queries';
import { canResimulate } from '../../state/runs';
import { activeRunId } from '../../state/shown';
import { useStore } from '../../state/store';
import { simulate } from '../../state/work';
import { runColor } from '../../theme';

const CAPTION = 'Simulates it again with each resource doubled, or each latency halved, and ranks the gains.';

export function LimitsPanel({ subject, summaries, scope }: ViewProps): ReactElement | null {
  const activeId = useStore(activeRunId);
  const answers = useStore(limits);
  const candidates = subject.runs.filter((run, at) => canResimulate(summaries[at]) && run.metrics.cycles !== undefined);
  const run = candidates.find(({ id }) => id === activeId) ?? candidates.at(0);
  if (!run) return null;

  const summary = summaries[subject.runs.indexOf(run)];
  const title = `What limits ${scope.name === undefined ? 'this run' : shortKernelName(scope.name, 40)}?`;
  const answer = answers.get(limitsKey(run.id, scope.focus));
  const select = (
    <RunSelect label="Run to examine" runs={candidates} chosen={run} onChange={(id) => activeRunId.set(id)} />
  );
  if (!answer?.ranking) {
    const start = answer ? (
      <Pending doing="Simulating" />
    ) : (
      <Button variant="light" onClick={() => void findLimits(summary)}>
        Find out
      </Button>
    );
    return (
      <Panel
        title={title}
        caption={CAPTION}
        wide
        actions={
          <>
            {select}
            {start}
          </>
        }
      />
    );
  }

  const mostGained = Math.max(...answer.ranking.map(({ speedup }) => speedup - 1), 0.05);
  const keep = ({ resource, set }: Bottleneck): Promise<void> =>
    simulate([
      {
        title: `Simulating ${summary.name}: ${resource}`,
        request: { input: { runId: run.id }, set, name: `${summary.name}: ${resource}` },
      },
    ]);
  const columns: Column<Bottleneck>[] = [
    textColumn('Resource', (row) => row.resource, 270),
    codeColumn('Change', (row) => row.set.join('  '), 160),
    numberColumn('Cycles', METRICS.cycles, (row) => row.cycles, 130),
    {
      ...numberColumn<Bottleneck>(
        'Speed-up',
        { unit: 'ratio', definition: 'Cycles before, over cycles after.' },
        (row) => row.speedup,
        150,
      ),
      cell: ({ speedup }) => (
        <>
          ×{speedup < 10 ? speedup.toFixed(2) : formatNumber(speedup)}
          <CellBar share={Math.max(speedup - 1, 0) / mostGained} color={runColor(run.colorSlot)} />
        </>
      ),
    },
    {
      ...textColumn<Bottleneck>('Keep', () => '', 100),
      cell: (row) => (
        <button className="link" aria-label={`Add as run: ${row.resource}`} onClick={() => void keep(row)}>
          Add as run
        </button>
      ),
    },
  ];
  return (
    <TablePanel
      title={title}
      caption={CAPTION}
      actions={select}
      columns={columns}
      rows={answer.ranking}
      visibleRows={6}
    />
  );
}
