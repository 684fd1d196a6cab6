/** The use case: from a request to a simulated run. Whatever the input, a feeder turns it into commands for one device. */
import type { SimulateRequest } from '../../../src-shared/jobs';
import type { EngineContext, RunDraft } from '../../engine';
import { resolveConfiguration } from '../../simulator/config/resolve';
import { Application } from './application';
import { Helpers } from './helpers/helpers';
import { openFeeder, type StoredRuns } from './input';
import { simulatedRun } from './result';

export async function simulate(
  request: SimulateRequest,
  context: EngineContext,
  workspace: StoredRuns,
): Promise<RunDraft> {
  const feeder = await openFeeder(request, context, workspace);
  const helpers = new Helpers(request.threads);
  try {
    const gpu = await resolveConfiguration(request, feeder.fallback);
    const application = new Application(gpu, context, request, helpers);
    const parentRunId = 'runId' in request.input ? request.input.runId : undefined;
    return simulatedRun(await feeder.feed(application), application, parentRunId);
  } finally {
    await Promise.all([feeder.close?.(), helpers.close()]);
  }
}
