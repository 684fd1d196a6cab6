import { Button, Checkbox, CloseButton, Group, MultiSelect, TagsInput } from '@mantine/core';
import { type ReactElement, useState } from 'react';
import { formatCount } from '../../src-shared/format';
import type { GpuParameter } from '../../src-shared/gpu';
import type { Configuration } from '../../src-shared/run';
import { runLabels } from '../../src-shared/selection/alignment';
import { call } from '../api';
import { closeDialog } from '../state/dialogs';
import { useRuns } from '../state/queries';
import { canSimulate, targetRun } from '../state/runs';
import { sweep } from '../state/work';
import { GpuChoice, ParameterPicker, PathField, useGpuChoice } from './fields';
import { FormDialog } from './form-dialog';
import { mistakeIn, settingText } from './settings';

interface Axis {
  parameter: GpuParameter;
  values: string[];
}

const FACTORS = [0.25, 0.5, 1, 2];

/** Every choice, or steps around the preset's value. */
function suggestedValues(
  { key, type, choices, min = 0, max = Infinity }: GpuParameter,
  current: Configuration[string] | undefined,
): string[] {
  if (type === 'boolean') return ['false', 'true'];
  if (typeof current !== 'number') return choices ?? [];
  const steps = FACTORS.map((factor) => (type === 'integer' ? Math.round(current * factor) : current * factor));
  return [...new Set(steps.filter((step) => step >= min && step <= max))].map((step) => settingText(key, step));
}

async function runSweepFile(): Promise<void> {
  const [path] = await call('choosePaths', { title: 'Sweep file', kind: 'files', extensions: ['yaml', 'yml'] });
  if (!path) return;
  closeDialog();
  await sweep({ path });
}

export function SweepDialog(): ReactElement {
  const traced = useRuns().filter(canSimulate);
  const labels = runLabels(traced);
  const [runIds, setRunIds] = useState(() => [targetRun(canSimulate) ?? []].flat().map((run) => String(run.id)));
  const [paths, setPaths] = useState<string[]>([]);
  const [axes, setAxes] = useState<Axis[]>([]);
  const [coldCaches, setColdCaches] = useState(false);
  const gpuChoice = useGpuChoice(targetRun(canSimulate)?.device);
  const { presets, value: gpus } = gpuChoice;
  const workloads = [...runIds.map((id) => ({ runId: Number(id) })), ...paths];
  const pointCount = axes.reduce((count, { values }) => count * values.length, workloads.length * gpus.length);
  const parameters = Object.fromEntries(
    axes.map(({ parameter, values }) => [
      parameter.key,
      values.map((value) => (Number.isNaN(Number(value)) ? value : Number(value))),
    ]),
  );
  const mistakes = axes.flatMap(({ parameter, values }) => values.map((value) => mistakeIn(parameter, value)));
  const add = (parameter: GpuParameter): void => {
    const current = presets.find(({ id }) => id === gpus[0])?.configuration[parameter.key];
    setAxes([...axes, { parameter, values: suggestedValues(parameter, current) }]);
  };
  return (
    <FormDialog
      title="Sweep"
      description="Simulates every combination of workload, GPU and value. Points that were finished before are not run again."
      submitLabel="Start the sweep"
      widthPx={620}
      obstacle={
        pointCount === 0 ? 'It needs a workload, a GPU, and a value for each parameter.' : mistakes.find(Boolean)
      }
      footer={`${formatCount(pointCount, 'point')}.`}
      onSubmit={() => void sweep({ sweep: { workloads, gpus, parameters, coldCaches } })}
    >
      <MultiSelect
        label="Stored traces"
        searchable
        limit={50}
        data={traced.map((run, at) => ({ value: String(run.id), label: labels[at] }))}
        value={runIds}
        onChange={setRunIds}
      />
      <PathField
        label="Other workloads"
        description="Traces, kernel lists and launch files."
        kinds={['files', 'folder']}
        value={paths}
        onChange={setPaths}
      />
      <GpuChoice {...gpuChoice} />
      {axes.map(({ parameter, values }, at) => (
        <Group key={parameter.key} gap={6} align="end" wrap="nowrap">
          <TagsInput
            flex={1}
            autoFocus
            label={parameter.key}
            description={parameter.description}
            value={values}
            onChange={(next) => setAxes(axes.with(at, { parameter, values: next }))}
          />
          <CloseButton
            size="lg"
            aria-label={`Do not sweep ${parameter.key}`}
            onClick={() => setAxes(axes.toSpliced(at, 1))}
          />
        </Group>
      ))}
      <ParameterPicker
        label="Add a parameter to vary"
        taken={axes.map(({ parameter }) => parameter.key)}
        onPick={add}
      />
      <Group justify="space-between">
        <Checkbox
          label="Cold caches"
          checked={coldCaches}
          onChange={(event) => setColdCaches(event.currentTarget.checked)}
        />
        <Button variant="subtle" onClick={() => void runSweepFile()}>
          Run a sweep file instead…
        </Button>
      </Group>
    </FormDialog>
  );
}
