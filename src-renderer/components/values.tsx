/** Numbers and names as every table and card shows them. */
import { Select } from '@mantine/core';
import { Fragment, type ReactElement } from 'react';
import type { SubjectRun } from '../../src-shared/charts/subject';
import { formatDelta, formatExact, formatValue, VERDICT_MARKS } from '../../src-shared/format';
import { shortKernelName } from '../../src-shared/kernel-name';
import type { MetricDefinition } from '../../src-shared/metrics';
import { runColor } from '../theme';

export type RunLabel = Pick<SubjectRun, 'id' | 'label' | 'shortLabel' | 'colorSlot'>;
type Known = number | null | undefined;

export interface Kind {
  unit: string;
  better?: MetricDefinition['better'];
  definition?: string;
}

export function RunDot({ run }: { run: RunLabel }): ReactElement {
  return <span className="run-dot" style={{ background: runColor(run.colorSlot) }} title={run.label} />;
}

/** In a narrow heading, `key=value` wraps after its key. */
function breakable(label: string): ReactElement[] {
  return label.split(/(?<==)/).map((piece, at) => (
    <Fragment key={at}>
      {at > 0 && <wbr />}
      {piece}
    </Fragment>
  ));
}

export function RunName({ run, short }: { run: RunLabel; short?: boolean }): ReactElement {
  return (
    <span className="run-name" title={run.label}>
      <RunDot run={run} />
      <span className="ellipsis">{breakable(short ? run.shortLabel : run.label)}</span>
    </span>
  );
}

export function Value({ value, kind }: { value: Known; kind: Kind }): ReactElement {
  const exact = value === null || value === undefined ? 'Not known for this run' : formatExact(value, kind.unit);
  return (
    <span className="value" title={kind.definition ? `${exact}\n${kind.definition}` : exact}>
      {formatValue(value, kind.unit)}
    </span>
  );
}

/** It keeps its room when there is nothing to compare, so that the values beside it stay in line. */
export function Delta({ baseline, value, kind }: { baseline: Known; value: Known; kind: Kind }): ReactElement {
  const delta = formatDelta(baseline, value, kind);
  const verdict = delta && VERDICT_MARKS[delta.verdict] ? `: ${delta.verdict}` : '';
  return (
    <span
      className="delta"
      data-verdict={delta?.verdict}
      title={delta && `Against the baseline's ${formatValue(baseline, kind.unit)}${verdict}`}
    >
      {delta &&
        `${baseline === 0 && value && kind.unit !== 'fraction' ? 'from 0' : delta.text} ${VERDICT_MARKS[delta.verdict]}`}
    </span>
  );
}

/** A thin bar along the bottom of a table's cell. */
export function CellBar({ share, color }: { share: number; color: string }): ReactElement {
  return (
    <span className="cell-bar">
      <span style={{ width: `${Math.min(share || 0, 1) * 100}%`, background: color }} />
    </span>
  );
}

/** Shortened, with the whole on hover and on copy. */
export function KernelName({ name }: { name: string }): ReactElement {
  return (
    <span className="ellipsis" title={name} data-whole={name}>
      {shortKernelName(name, 90)}
    </span>
  );
}

interface RunSelectProps {
  label: string;
  runs: RunLabel[];
  chosen: RunLabel;
  onChange: (id: number) => void;
}

/** For a panel that shows one run at a time. */
export function RunSelect({ label, runs, chosen, onChange }: RunSelectProps): ReactElement | null {
  if (runs.length < 2) return null;
  return (
    <Select
      size="xs"
      w={230}
      aria-label={label}
      leftSection={<RunDot run={chosen} />}
      data={runs.map((run) => ({ value: String(run.id), label: run.shortLabel }))}
      value={String(chosen.id)}
      onChange={(id) => onChange(Number(id))}
    />
  );
}
