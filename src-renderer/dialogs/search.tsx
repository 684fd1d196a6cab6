import { Checkbox, Group, NumberInput, Select } from '@mantine/core';
import { type ReactElement, useState } from 'react';
import type { Objective } from '../../src-shared/accelerator';
import { useCall } from '../state/queries';
import { fileNameOf, mapLayers } from '../state/work';
import { PathField } from './fields';
import { FormDialog } from './form-dialog';

const OBJECTIVES: { value: Objective; label: string }[] = [
  { value: 'edp', label: 'Energy × delay' },
  { value: 'energy', label: 'Energy' },
  { value: 'delay', label: 'Delay' },
];

export function SearchDialog({ dropped = [] }: { dropped?: string[] }): ReactElement {
  const { data: samples = [] } = useCall('listSamples');
  const [paths, setPaths] = useState(dropped);
  const [isGiven, setGiven] = useState(false);
  const [objective, setObjective] = useState<Objective>('edp');
  const [budget, setBudget] = useState<string | number>('');
  const [outDirs, setOutDirs] = useState<string[]>([]);

  function start(): void {
    const what = paths.map(fileNameOf).join(', ');
    const budgetSeconds = Number(budget) || undefined;
    if (isGiven) void mapLayers(`Evaluating ${what}`, { type: 'model', paths });
    else void mapLayers(`Mapping ${what}`, { type: 'map', paths, objective, budgetSeconds, outDir: outDirs.at(0) });
  }

  return (
    <FormDialog
      title="Search mappings"
      description="Finds the best mapping of each layer onto an accelerator. Cancelling keeps the best so far."
      submitLabel={isGiven ? 'Evaluate' : 'Search'}
      obstacle={paths.length === 0 ? 'Choose the files, or a sample.' : undefined}
      onSubmit={start}
    >
      <PathField
        label="Timeloop YAML"
        description="The architecture, its constraints and energy tables, and a layer or a folder of layers."
        kinds={['files', 'folder']}
        extensions={['yaml', 'yml']}
        value={paths}
        onChange={setPaths}
      />
      <div className="link-cloud">
        {samples.map(
          ({ name, request }) =>
            request.type === 'map' && (
              <button key={name} type="button" className="link" onClick={() => setPaths(request.paths)}>
                Sample: {name}
              </button>
            ),
        )}
      </div>
      <Checkbox
        label="The files hold a mapping: evaluate it, with no search"
        checked={isGiven}
        onChange={(event) => setGiven(event.currentTarget.checked)}
      />
      {!isGiven && (
        <>
          <Group grow>
            <Select
              label="Minimise"
              data={OBJECTIVES}
              value={objective}
              onChange={(value) => setObjective(value as Objective)}
            />
            <NumberInput
              label="Most seconds for a layer"
              placeholder="The mapper's default"
              allowNegative={false}
              hideControls
              value={budget}
              onChange={setBudget}
            />
          </Group>
          <PathField
            label="Write the mappings to"
            description="Optional. Timeloop reads them as they are."
            kinds={['folder']}
            single
            value={outDirs}
            onChange={setOutDirs}
          />
        </>
      )}
    </FormDialog>
  );
}
