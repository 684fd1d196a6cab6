/** Simulates a stored run with some values changed, only to learn its cycles. */
import { sum } from '../../../src-shared/collections';
import { InputError } from '../../../src-shared/diagnostic';
import type { EngineContext } from '../../engine';
import { resolveConfiguration } from '../../simulator/config/resolve';
import { Application } from './application';
import { loadStoredRun, storedFeeder, type StoredRuns } from './input';

export interface Trial {
  runId: number;
  kernels?: string;
  plugins?: string[];
  set: string[];
}

export async function cyclesOf(trial: Trial, context: EngineContext, workspace: StoredRuns): Promise<number> {
  const feeder = await storedFeeder(loadStoredRun(trial.runId, workspace), trial, workspace);
  const application = new Application(await resolveConfiguration(trial, feeder.fallback), {
    // What is executed again is not stored.
    chunks: { get: (key) => context.chunks.get(key), put: () => {}, flush: () => {} },
    progress: (progress) => context.progress(progress),
    isCancelled: () => context.isCancelled(),
  });
  const { timed } = await feeder.feed(application);
  if (application.stop) throw new InputError(application.stop.message);
  return sum(timed, (launch) => launch?.timing.metrics.cycles);
}
