import type { ReactElement } from 'react';
import type { ChartSubject } from '../../src-shared/charts/subject';
import { launchLabel } from '../../src-shared/charts/timeline-charts';
import type { DetailTable } from '../../src-shared/kernel';
import { numberColumn, textColumn } from './columns';
import { useLaunchDetails } from './launch-details';
import { TablePanel } from './table-panel';

function viewOf({ columns }: DetailTable): 'memory' | 'timing' {
  return columns.includes('Access') ? 'memory' : 'timing';
}

/** What a tool tabulated itself, such as GPGPU-Sim's cache breakdowns. */
export function DetailTables({ subject, view }: { subject: ChartSubject; view: 'memory' | 'timing' }): ReactElement[] {
  const details = useLaunchDetails(subject);
  const { launch } = subject;
  if (!launch || !details) return [];
  type Row = DetailTable['rows'][number];
  return details.flatMap(({ run, tables = [] }) =>
    tables
      .filter((table) => viewOf(table) === view)
      .map(({ title, columns, rows }) => (
        <TablePanel
          key={`${run.id} ${title}`}
          title={details.length > 1 ? `${title}: ${run.label}` : title}
          caption={`Of ${launchLabel(launch)}, as the file has it.`}
          wide={columns.length > 2}
          columns={columns.map((header, at) =>
            rows.some((row) => typeof row[at] === 'string')
              ? textColumn<Row>(
                  header,
                  (row) => (row[at] === null ? null : String(row[at])),
                  at > 0 && at === columns.length - 1 ? undefined : 200,
                )
              : numberColumn<Row>(
                  header,
                  { unit: 'count' },
                  (row) => row[at] as number | null,
                  Math.max(96, 40 + header.length * 8),
                ),
          )}
          rows={rows}
          visibleRows={8}
        />
      )),
  );
}
