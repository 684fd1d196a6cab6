import type { Command } from 'commander';
import { InputError } from '../../../src-shared/diagnostic';
import type { Sample } from '../../../src-shared/job-requests';
import type { Session } from '../session';
import { printStoredRuns } from '../stored-runs';
import { table } from '../table';
import { blocks } from '../terminal';

function describe(samples: Sample[]): string {
  const [{ name }] = samples;
  return blocks(
    table(samples, [
      { title: 'Sample', cell: ({ name }) => name },
      { title: 'What it is', cell: ({ description }) => description },
    ]),
    `Try 'warpscope samples ${name}', then 'warpscope simulate ${name} --gpu h100'.`,
  );
}

export function defineSamples(command: Command, session: Session): void {
  command
    .description('list the samples that come with Warpscope, or store some as runs')
    .argument('[names...]', 'the samples to store')
    .action(async (names: string[]) => {
      const samples = await session.workbench.listSamples();
      if (names.length === 0) return session.print({ samples }, () => describe(samples));
      const requests = names.map((wanted) => {
        const sample = samples.find(({ name }) => name === wanted.toLowerCase());
        if (sample) return sample.request;
        throw new InputError(`there is no sample '${wanted}'; there are ${samples.map(({ name }) => name).join(', ')}`);
      });
      const results = [];
      for (const request of requests) results.push(await session.run(request));
      await printStoredRuns(session, {
        runIds: results.flatMap(({ runIds }) => runIds),
        warnings: results.flatMap(({ warnings }) => warnings),
      });
    });
}
