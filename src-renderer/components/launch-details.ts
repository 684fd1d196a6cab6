import { useQueries } from '@tanstack/react-query';
import type { ChartSubject, SubjectRun } from '../../src-shared/charts/subject';
import type { KernelDetails } from '../../src-shared/kernel';
import { callQuery } from '../state/queries';

export interface LaunchDetails extends Pick<KernelDetails, 'listing' | 'source' | 'tables'> {
  run: SubjectRun;
  kernelIndex: number;
}

const MOST_RUNS = 10;

/** The details of the subject's launch in each run that has it; undefined until all have come. */
export function useLaunchDetails({ runs, launch }: ChartSubject): LaunchDetails[] | undefined {
  const launches = runs
    .flatMap((run, position) => {
      const kernelIndex = launch?.kernelIndices[position] ?? null;
      return kernelIndex === null ? [] : [{ run, kernelIndex }];
    })
    .slice(0, MOST_RUNS);
  const results = useQueries({
    queries: launches.map(({ run, kernelIndex }) => ({
      ...callQuery('kernelDetails', run.id, kernelIndex),
      throwOnError: true,
    })),
  });
  return results.some((result) => result.isPending)
    ? undefined
    : launches.map((own, at) => ({ ...own, ...results[at].data }));
}
