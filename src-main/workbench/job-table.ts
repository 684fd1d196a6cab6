/** The table of jobs. Each loads its engine when it first runs, which keeps start-up short. */
import type { JobRequest, JobResult, JobType } from '../../src-shared/job-requests';
import type { JobContext, JobHandler } from './job-context';

export interface JobTraits {
  /** Stages chunks, or must not lose those that it reads: it runs under a lease. */
  leased?: boolean;
  /** When cancelled it is asked to stop, and returns what it has. Other jobs are terminated. */
  keepsResult?: boolean;
  /** Short and frequent. Queries share one worker that stays warm, with its caches, and is never terminated. */
  query?: boolean;
}

export const JOB_TRAITS: Record<JobType, JobTraits> = {
  import: { leased: true },
  importText: { leased: true },
  simulate: { leased: true },
  bottlenecks: { leased: true },
  model: { leased: true },
  map: { leased: true, keepsResult: true },
  sweep: { leased: true, keepsResult: true },
  report: {},
  diagnose: {},
  analyseMemory: { query: true },
  heatMap: { query: true },
  launchTemplate: {},
};

const HANDLERS: { [Type in JobType]?: () => Promise<JobHandler<Type>> } = {};

export async function performJob<Type extends JobType>(
  request: JobRequest<Type>,
  context: JobContext,
): Promise<JobResult<Type>> {
  const handler = await HANDLERS[request.type]?.();
  if (!handler) throw new Error(`no engine runs jobs of type ${request.type}`);
  return handler(request, context);
}
