import { Fragment, type ReactElement } from 'react';
import type { ChartSubject } from '../../src-shared/charts/subject';
import { launchLabel } from '../../src-shared/charts/timeline-charts';
import type { DetailTable } from '../../src-shared/kernel';
import { numberColumn, textColumn } from './columns';
import type { Column } from './data-table';
import { useLaunchDetails } from './launch-details';
import { Panel, type PanelProps } from './panel';
import { TablePanel } from './table-panel';

type Row = DetailTable['rows'][number];
type View = 'memory' | 'timing';

const LONGEST_CELL = 100;

function viewOf({ columns }: DetailTable): View {
  return columns.includes('Access') ? 'memory' : 'timing';
}

function columnsOf({ columns, rows }: DetailTable): Column<Row>[] {
  return columns.map((header, at) =>
    rows.some((row) => typeof row[at] === 'string')
      ? textColumn<Row>(header, (row) => (row[at] === null ? null : String(row[at])))
      : numberColumn<Row>(
          header,
          { unit: 'count' },
          (row) => row[at] as number | null,
          Math.max(96, 40 + header.length * 8),
        ),
  );
}

/** Rows that end in a paragraph, such as a profiler's advice, are for reading and would be cut off in a table. */
function DetailPanel({ table, ...panel }: PanelProps & { table: DetailTable }): ReactElement {
  const { columns, rows } = table;
  if (rows.every((row) => String(row.at(-1)).length <= LONGEST_CELL))
    return <TablePanel {...panel} wide={columns.length > 3} columns={columnsOf(table)} rows={rows} visibleRows={8} />;
  return (
    <Panel {...panel} wide>
      <dl className="facts" data-prose>
        {rows.map((row, at) => (
          <Fragment key={at}>
            <dt>{row.slice(0, -1).filter(Boolean).join(' · ')}</dt>
            <dd>{row.at(-1)}</dd>
          </Fragment>
        ))}
      </dl>
    </Panel>
  );
}

/** What a tool tabulated itself, such as GPGPU-Sim's cache breakdowns. */
export function DetailTables({ subject, view }: { subject: ChartSubject; view: View }): ReactElement[] {
  const details = useLaunchDetails(subject);
  const { launch } = subject;
  if (!launch || !details) return [];
  return details.flatMap(({ run, tables = [] }) =>
    tables
      .filter((table) => viewOf(table) === view)
      .map((table) => (
        <DetailPanel
          key={`${run.id} ${table.title}`}
          title={details.length > 1 ? `${table.title}: ${run.label}` : table.title}
          caption={`Of ${launchLabel(launch)}, as the file has it.`}
          table={table}
        />
      )),
  );
}
