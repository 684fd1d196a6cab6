import { TextInput } from '@mantine/core';
import { IconChevronRight, IconCopy, IconSearch } from '@tabler/icons-react';
import { type ReactElement, useState } from 'react';
import type { TableCell } from '../../src-shared/ipc';
import { type Column, copyTable, DataTable, type Sort } from './data-table';
import { IconButton, Panel, type PanelProps } from './panel';

interface Props<Row> extends PanelProps {
  columns: Column<Row>[];
  rows: Row[];
  visibleRows?: number;
  /** The order means something, as in a tree. */
  fixedOrder?: boolean;
  /** What a filter looks in; without it there is no filter. */
  searchText?: (row: Row) => string;
  /** The first such row is scrolled to. */
  isMarked?: (row: Row) => boolean;
}

function compareCells(a: TableCell, b: TableCell): number {
  return typeof a === 'number' && typeof b === 'number' ? a - b : String(a).localeCompare(String(b));
}

function sorted<Row>(rows: Row[], column: Column<Row>, descending: boolean): Row[] {
  const { known = [], unknown = [] } = Object.groupBy(rows, (row) =>
    column.value(row) === null ? 'unknown' : 'known',
  );
  return [...known.sort((a, b) => compareCells(column.value(a), column.value(b)) * (descending ? -1 : 1)), ...unknown];
}

interface FilterProps {
  label: string;
  value: string;
  onChange: (value: string) => void;
}

export function Filter({ label, value, onChange }: FilterProps): ReactElement {
  return (
    <TextInput
      size="xs"
      w={170}
      type="search"
      aria-label={label}
      placeholder="Filter"
      leftSection={<IconSearch size={14} />}
      value={value}
      onChange={(event) => onChange(event.currentTarget.value)}
    />
  );
}

/** The arrow of a row that opens. */
export function Opener({
  name,
  isOpen,
  onClick,
}: {
  name: string;
  isOpen: boolean;
  onClick: () => void;
}): ReactElement {
  return (
    <button className="opener" aria-expanded={isOpen} aria-label={`Open ${name}`} onClick={onClick}>
      <IconChevronRight size={14} />
    </button>
  );
}

export function toggled<Item>(items: Item[], item: Item): Item[] {
  return items.includes(item) ? items.filter((other) => other !== item) : [...items, item];
}

/** A table whose rows are all at hand, with sorting, filtering and copying. */
export function TablePanel<Row>(props: Props<Row>): ReactElement {
  const { columns, rows: all, visibleRows, fixedOrder, searchText, isMarked, actions, children, ...panel } = props;
  const [sort, setSort] = useState<Sort>();
  const [filter, setFilter] = useState('');
  const matching =
    searchText && filter ? all.filter((row) => searchText(row).toLowerCase().includes(filter.toLowerCase())) : all;
  const rows = sort && columns[sort.column] ? sorted(matching, columns[sort.column], sort.descending) : matching;
  const marked = isMarked ? rows.findIndex(isMarked) : -1;
  return (
    <Panel
      wide
      {...panel}
      actions={
        <>
          {actions}
          {searchText && <Filter label={`Filter ${panel.title}`} value={filter} onChange={setFilter} />}
          <IconButton label={`Copy ${panel.title}`} icon={IconCopy} onClick={() => void copyTable(columns, rows)} />
        </>
      }
    >
      <DataTable
        label={panel.title}
        columns={columns}
        rowCount={rows.length}
        rowAt={(index) => rows[index]}
        visibleRows={visibleRows}
        sort={sort}
        onSort={fixedOrder ? undefined : setSort}
        isMarked={isMarked}
        scrollTo={marked < 0 ? undefined : marked}
      />
      {children}
    </Panel>
  );
}
