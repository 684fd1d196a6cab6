import type { Command } from 'commander';
import { InputError } from '../../../src-shared/diagnostic';
import type { GpuDescription, GpuParameter } from '../../../src-shared/gpu';
import type { Session } from '../session';
import { table } from '../table';
import { blocks, paragraph, styled } from '../terminal';

function standing({ validated }: GpuDescription): string {
  return validated ? 'validated against a card' : 'from published figures; not validated';
}

function describePresets(gpus: GpuDescription[]): string {
  return blocks(
    table(gpus, [
      { title: 'Preset', cell: ({ id }) => id },
      { title: 'Name', cell: ({ name }) => name },
      { title: 'Architecture', cell: ({ architecture }) => `sm_${architecture}` },
      { title: 'Standing', cell: standing },
    ]),
    "'warpscope gpus <preset>' lists the parameters that --set takes.",
  );
}

/** Descriptions and sources are sentences, which a table would cut short. */
function describePreset(gpu: GpuDescription, parameters: GpuParameter[]): string {
  const entries = parameters.map(({ key, description, choices }) => {
    const notes = [
      description,
      choices && `One of ${choices.join(', ')}.`,
      gpu.sources[key] && `[${gpu.sources[key]}]`,
    ];
    return `${styled('bold', key)}=${gpu.configuration[key]}\n${paragraph(notes.filter(Boolean).join(' '), '    ')}`;
  });
  return blocks(`${styled('bold', gpu.name)} (${standing(gpu)})`, entries.join('\n'));
}

export function defineGpus(command: Command, session: Session): void {
  command
    .description("list the GPU presets, or one preset's parameters and their sources")
    .argument('[preset]', 'such as h100')
    .action(async (preset?: string) => {
      const [all, parameters] = await Promise.all([session.workbench.listGpus(), session.workbench.listParameters()]);
      const gpus = all.filter(({ id }) => preset === undefined || id === preset.toLowerCase());
      if (gpus.length === 0)
        throw new InputError(`there is no preset '${preset}'; there are ${all.map(({ id }) => id).join(', ')}`);
      await session.print({ gpus, parameters }, () =>
        preset === undefined ? describePresets(gpus) : describePreset(gpus[0], parameters),
      );
    });
}
