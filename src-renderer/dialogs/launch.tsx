import { Group, Input, NumberInput, Select } from '@mantine/core';
import { Fragment, type ReactElement, useState } from 'react';
import type { Dim3 } from '../../src-shared/kernel';
import { shortKernelName } from '../../src-shared/kernel-name';
import type { LaunchSpec, LaunchTemplate } from '../../src-shared/launch-file';
import { call } from '../api';
import { fileNameOf, simulate } from '../state/work';
import { GpuChoice, useGpuChoice } from './fields';
import { FormDialog } from './form-dialog';
import { ArgumentFields, buffersOf } from './launch-arguments';

function Dimensions({
  label,
  value,
  onChange,
}: {
  label: string;
  value: Dim3;
  onChange: (value: Dim3) => void;
}): ReactElement {
  return (
    <Input.Wrapper label={label} labelElement="div">
      <Group gap={4} wrap="nowrap">
        {value.map((size, axis) => (
          <NumberInput
            key={axis}
            id={`${label}-${axis}`}
            w={66}
            aria-label={`${label}, ${'xyz'[axis]}`}
            hideControls
            min={1}
            allowDecimal={false}
            value={size || ''}
            onChange={(next) => onChange(value.with(axis, Number(next)) as Dim3)}
          />
        ))}
      </Group>
    </Input.Wrapper>
  );
}

/** The form for a bare PTX file: it writes the launch file that the PTX lacks, and runs it. */
export function LaunchDialog({ ptxPath, template }: { ptxPath: string; template: LaunchTemplate }): ReactElement {
  const [chosen, setChosen] = useState(0);
  const [launches, setLaunches] = useState(template.file.launches);
  const [buffers, setBuffers] = useState(template.file.buffers);
  const gpuChoice = useGpuChoice();
  const { value: gpus } = gpuChoice;
  const launch = launches[chosen];
  const change = (changes: Partial<LaunchSpec>): void => setLaunches(launches.with(chosen, { ...launch, ...changes }));

  const isSized = [...launch.grid, ...launch.block].every((size) => size >= 1);

  async function start(): Promise<boolean> {
    const used = buffers.filter(({ name, symbol }) => symbol !== undefined || buffersOf(launch.args).includes(name));
    const path = await call('saveLaunchFile', ptxPath, { ...template.file, buffers: used, launches: [launch] });
    if (path)
      void simulate(
        gpus.map((gpu) => ({ title: `Simulating ${fileNameOf(path)} on ${gpu}`, request: { input: { path }, gpu } })),
      );
    return path !== undefined;
  }

  return (
    <FormDialog
      title={`Launch ${fileNameOf(ptxPath)}`}
      description="Say what main() would have done. It is saved as a launch file, which you can edit and open again."
      submitLabel="Save and simulate…"
      widthPx={680}
      obstacle={
        gpus.length === 0
          ? 'Tick a GPU.'
          : isSized
            ? undefined
            : 'Every size of the grid and the block must be 1 or more.'
      }
      onSubmit={start}
    >
      <Select
        label="Kernel"
        searchable={template.kernels.length > 8}
        data={template.kernels.map(({ displayName }, at) => ({
          value: String(at),
          label: shortKernelName(displayName, 90),
        }))}
        value={String(chosen)}
        onChange={(at) => setChosen(Number(at))}
      />
      <Group gap="md" wrap="nowrap">
        <Dimensions label="Blocks in the grid" value={launch.grid} onChange={(grid) => change({ grid })} />
        <Dimensions label="Threads in a block" value={launch.block} onChange={(block) => change({ block })} />
        <NumberInput
          label="Dynamic shared bytes"
          hideControls
          allowNegative={false}
          allowDecimal={false}
          value={launch.sharedBytes ?? 0}
          onChange={(bytes) => change({ sharedBytes: Number(bytes) })}
        />
      </Group>
      {launch.args.length > 0 && (
        <Input.Wrapper label="Arguments" labelElement="div">
          <div className="arguments">
            {template.kernels[chosen].parameters.map(({ name, declared, sourceType }, at) => (
              <Fragment key={name}>
                <span className="code ellipsis" title={name}>
                  {at + 1}. {sourceType ?? declared}
                </span>
                <ArgumentFields
                  label={`argument ${at + 1}`}
                  argument={launch.args[at]}
                  buffers={buffers}
                  onChange={(argument) => change({ args: launch.args.with(at, argument) })}
                  onBufferChange={(next) =>
                    setBuffers(buffers.map((buffer) => (buffer.name === next.name ? next : buffer)))
                  }
                />
              </Fragment>
            ))}
          </div>
        </Input.Wrapper>
      )}
      <GpuChoice {...gpuChoice} />
    </FormDialog>
  );
}
