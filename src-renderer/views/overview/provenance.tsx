import { Button } from '@mantine/core';
import { Fragment, type ReactElement, useState } from 'react';
import type { ConfigurationRow } from '../../../src-shared/compare/values';
import { ABSENT, formatSetting } from '../../../src-shared/format';
import type { RunOrigin } from '../../../src-shared/ipc';
import type { RunSummary } from '../../../src-shared/run';
import { comparedLayout, textColumn } from '../../components/columns';
import type { Column } from '../../components/data-table';
import { Panel } from '../../components/panel';
import { TablePanel } from '../../components/table-panel';
import { RunName } from '../../components/values';
import { openDialog } from '../../state/dialogs';
import { useCall, type ViewProps } from '../../state/queries';

const MOST_SOURCES = 3;
const WIDEST_VALUE_PX = 240;
const FIRST_RUNS_SHOWN = 8;

function allSettings(origins: RunOrigin[]): ConfigurationRow[] {
  const settings = origins.map(({ provenance }) => new Map(Object.entries(provenance.configuration ?? {})));
  const keys = new Set(settings.flatMap((own) => [...own.keys()]));
  return [...keys].map((key) => ({ key, values: settings.map((own) => own.get(key) ?? null) }));
}

function textWidthPx(rows: ConfigurationRow[]): number {
  const longest = rows
    .flatMap(({ values }) => values)
    .reduce<number>((most, value) => Math.max(most, typeof value === 'string' ? value.length : 0), 0);
  return Math.min(longest * 8 + 16, WIDEST_VALUE_PX);
}

/** The settings that differ or, where none do, all of them. */
export function Settings({ analysis: { configuration }, origins, subject }: ViewProps): ReactElement | null {
  const rows = configuration.length > 0 ? configuration : allSettings(origins);
  const { data: parameters = [] } = useCall('listParameters');
  if (rows.length === 0) return null;
  const meaningOf = (row: ConfigurationRow): string => parameters.find(({ key }) => key === row.key)?.description ?? '';
  const nameColumn: Column<ConfigurationRow> = {
    ...textColumn<ConfigurationRow>('Setting', (row) => row.key),
    widthPx: 180,
    cell: (row) => (
      <span title={`${row.key}\n${meaningOf(row)}`}>
        {row.key} <span className="aside">{meaningOf(row)}</span>
      </span>
    ),
  };
  const columns = subject.runs.flatMap((run, at): Column<ConfigurationRow>[] =>
    rows.every(({ values }) => values[at] === null)
      ? []
      : [
          {
            header: '',
            run,
            numeric: true,
            widthPx: Math.max(comparedLayout(subject.runs, true).widthPx, textWidthPx(rows)),
            value: ({ values }) => (typeof values[at] === 'boolean' ? String(values[at]) : values[at]),
            cell: ({ key, values }) => (
              <span title={String(values[at] ?? 'Not stated')}>
                {values[at] === null ? ABSENT : formatSetting(key, values[at])}
              </span>
            ),
          },
        ],
  );
  return (
    <TablePanel
      title={configuration.length > 0 ? 'Differences in configuration' : 'Configuration'}
      columns={[nameColumn, ...columns]}
      rows={rows}
      searchText={(row) => `${row.key} ${meaningOf(row)}`}
      visibleRows={10}
      wide={subject.runs.length > 1}
      fixedOrder
    />
  );
}

function factsOf(
  run: RunSummary,
  { provenance: { sources, tool, device } }: RunOrigin,
): [string, string | undefined][] {
  const moreSources = sources.length > MOST_SOURCES ? [`and ${sources.length - MOST_SOURCES} more`] : [];
  return [
    ['Run', `#${run.id}, ${run.kind}, ${run.status}`],
    ['Device', device],
    ['Made by', tool],
    ['Format', run.format],
    ['Stored', new Date(run.createdAt).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' })],
    ['From', [...sources.slice(0, MOST_SOURCES), ...moreSources].join('\n')],
    ['Tags', run.tags.join(', ')],
    ['Note', run.note],
  ];
}

export function Provenance({ summaries, origins, subject }: ViewProps): ReactElement {
  const [showsAll, setShowsAll] = useState(false);
  const more = summaries.length > FIRST_RUNS_SHOWN && !showsAll && (
    <button className="link" onClick={() => setShowsAll(true)}>
      Show all {summaries.length}
    </button>
  );
  return (
    <Panel title="Provenance" wide actions={more}>
      <div className="tiles">
        {summaries.slice(0, showsAll ? undefined : FIRST_RUNS_SHOWN).map((run, at) => (
          <div key={run.id}>
            <h3>
              <RunName run={subject.runs[at]} />
              <Button
                variant="subtle"
                size="compact-xs"
                aria-label={`Edit ${run.name}`}
                onClick={() => openDialog({ kind: 'editRun', run })}
              >
                Edit
              </Button>
            </h3>
            <dl className="facts">
              {factsOf(run, origins[at]).map(
                ([term, fact]) =>
                  fact && (
                    <Fragment key={term}>
                      <dt>{term}</dt>
                      <dd>{fact}</dd>
                    </Fragment>
                  ),
              )}
            </dl>
          </div>
        ))}
      </div>
    </Panel>
  );
}
