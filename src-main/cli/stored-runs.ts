import type { StoredRuns } from '../../src-shared/job-requests';
import { located } from '../../src-shared/diagnostic';
import type { Session } from './session';
import { tell } from './terminal';

/** A folder of crashed logs must not bury the result. */
const MOST_PROBLEMS_TOLD = 10;

/** What every command that stores runs ends with: warnings on stderr, and the runs on stdout. */
export async function printStoredRuns(session: Session, { runIds, warnings }: StoredRuns, more = {}): Promise<void> {
  const runs = runIds.map((id) => session.workbench.loadRun(id));
  for (const warning of warnings) tell('warning', warning);
  const problems = runs.flatMap(({ id, diagnostics }) =>
    diagnostics
      .filter(({ severity }) => severity !== 'info')
      .map((problem) => `run ${id}: ${located(problem.message, problem)}`),
  );
  for (const problem of problems.slice(0, MOST_PROBLEMS_TOLD)) tell('warning', problem);
  if (problems.length > MOST_PROBLEMS_TOLD) {
    tell('warning', `and ${problems.length - MOST_PROBLEMS_TOLD} more, which 'warpscope show' lists`);
  }
  await session.print({ runs, ...more }, async () => (await import('./views/run')).describeNewRuns(runs));
}
