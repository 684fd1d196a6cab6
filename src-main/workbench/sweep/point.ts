/** One point of a sweep, as the executors see it. */
import type { JobRequest } from '../../../src-shared/job-requests';
import type { EngineContext, RunDraft } from '../../engine';
import type { JobContext } from '../job-context';

export interface PointTask {
  /** Equal for points that must give equal results. */
  key: string;
  /** A simulation's input is always a stored run. */
  request: JobRequest<'simulate' | 'map'>;
  workload: string;
}

/** How an executor tells of a point's end. */
export type Settle = (key: string, outcome: { runId: number } | { error: string }) => void;

export async function computePoint(
  { request, workload }: PointTask,
  context: EngineContext,
  workspace: () => JobContext['workspace'],
): Promise<RunDraft> {
  const draft =
    request.type === 'map'
      ? await (await import('../../mapper')).searchMappings(request, context)
      : await (await import('../simulation/simulate')).simulate(request, context, workspace());
  return { ...draft, workload, name: request.name ?? draft.name };
}

export function savePoint({ key, request }: PointTask, draft: RunDraft, { store }: JobContext): number {
  // Another process may have been working on the same sweep.
  return store.runs.findPoint(key) ?? store.runs.save(draft, { tags: request.tags, pointKey: key });
}
