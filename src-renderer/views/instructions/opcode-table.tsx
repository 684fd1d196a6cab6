import { type ReactElement, useState } from 'react';
import type { SubjectRun } from '../../../src-shared/charts/subject';
import { sum } from '../../../src-shared/collections';
import { opcodeClass } from '../../../src-shared/opcodes';
import { numberColumn, runColumns } from '../../components/columns';
import type { Column } from '../../components/data-table';
import { Opener, TablePanel, toggled } from '../../components/table-panel';

interface Row {
  name: string;
  /** By run. */
  counts: number[];
  /** A class has its opcodes; an opcode has none. */
  opcodes?: Row[];
}

function commonestFirst(rows: Row[]): Row[] {
  return rows.sort((a, b) => sum(b.counts, Number) - sum(a.counts, Number));
}

function classRows(runs: SubjectRun[]): Row[] {
  const counts = runs.map((run) => new Map(Object.entries(run.opcodes ?? {})));
  const names = new Set(counts.flatMap((own) => [...own.keys()]));
  const opcodes = [...names].map((name) => ({ name, counts: counts.map((own) => own.get(name) ?? 0) }));
  return commonestFirst(
    [...Map.groupBy(opcodes, ({ name }) => opcodeClass(name))].map(([name, members]) => ({
      name,
      counts: runs.map((_, run) => sum(members, (member) => member.counts[run])),
      opcodes: commonestFirst(members),
    })),
  );
}

export function OpcodeTable({ runs }: { runs: SubjectRun[] }): ReactElement | null {
  const [opened, setOpened] = useState<string[]>([]);
  if (runs.length === 0) return null;
  const classes = classRows(runs);
  const largest = Math.max(...classes.flatMap((row) => row.counts));
  const total = sum(classes, (row) => row.counts[0]);
  const nameColumn: Column<Row> = {
    header: 'Class and opcode',
    widthPx: 220,
    grows: true,
    value: (row) => row.name,
    cell: ({ name, opcodes }) => (
      <span className="tree-cell" data-depth={opcodes ? 0 : 1}>
        {opcodes && (
          <Opener name={name} isOpen={opened.includes(name)} onClick={() => setOpened(toggled(opened, name))} />
        )}
        <span className={opcodes ? undefined : 'code'}>{name}</span>
      </span>
    ),
  };
  return (
    <TablePanel
      title="Opcodes"
      caption="Warp instructions by class. A class opens into its opcodes."
      columns={[
        nameColumn,
        ...runColumns<Row>(runs, {
          valueOf: (row, run) => row.counts[run],
          kindOf: () => ({ unit: 'count' }),
          shareOf: (row, run) => row.counts[run] / largest,
        }),
        ...(runs.length === 1
          ? [numberColumn<Row>('Share', { unit: 'fraction' }, (row) => row.counts[0] / total)]
          : []),
      ]}
      rows={classes.flatMap((row) => (opened.includes(row.name) ? [row, ...(row.opcodes ?? [])] : [row]))}
      visibleRows={14}
      fixedOrder
    />
  );
}
