/** "What limits this kernel?": its answers, kept while the window is open. */
import type { Bottleneck } from '../../src-shared/gpu';
import type { RunSummary } from '../../src-shared/run';
import type { Focus } from '../../src-shared/selection/scope';
import { call } from '../api';
import { runJob } from './jobs';
import { activeRunId, show, shown } from './shown';
import { Store } from './store';

export interface Limits {
  /** The launches that were simulated, as `--kernels` takes them; absent for all. */
  kernels?: string;
  /** Absent while the job runs. */
  ranking?: Bottleneck[];
}

export const limits = new Store(new Map<string, Limits>());

export function limitsKey(runId: number, focus: Focus | undefined): string {
  return JSON.stringify([runId, focus?.kind, focus?.runId, focus?.index]);
}

function keep(key: string, value: Limits | undefined): void {
  const next = new Map(limits.get());
  if (value) next.set(key, value);
  else next.delete(key);
  limits.set(next);
}

export async function findLimits(run: RunSummary): Promise<void> {
  const { runIds, focus } = shown.get();
  const key = limitsKey(run.id, focus);
  activeRunId.set(run.id);
  show({ view: 'timing' });
  if (limits.get().has(key)) return;
  const launches = (await call('focusedLaunches', { runIds, focus }))[runIds.indexOf(run.id)];
  if (focus && launches.length === 0) throw new Error(`${run.name} has no launch of this kernel`);
  const kernels = focus && launches.map((index) => index + 1).join(',');
  keep(key, { kernels });
  const ranking = await runJob(`Finding what limits ${run.name}`, { type: 'bottlenecks', runId: run.id, kernels });
  keep(key, ranking && { kernels, ranking });
}
