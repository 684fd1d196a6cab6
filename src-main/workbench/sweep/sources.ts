/** A sweep reads each workload once, stores it as a traced run, and simulates every point from that. */
import { statSync } from 'node:fs';
import { InputError } from '../../../src-shared/diagnostic';
import type { RunDraft } from '../../engine';
import type { Store } from '../../store/store';
import { executableKind } from '../input-kinds';
import type { JobContext } from '../job-context';

/** The run that a path was stored as, and the state of its files at that time. */
interface StoredSource {
  runId: number;
  files: string[];
  stamp: string;
}

const settingOf = (path: string): string => `sweep-source:${path}`;

/** A folder's own time says nothing here: it also changes when a workspace or a log is written in it. */
function stampOf(files: string[]): string {
  const stats = files.map((file) => statSync(file, { throwIfNoEntry: false }));
  return stats.map((file) => (file?.isFile() ? `${file.size}@${file.mtimeMs}` : Boolean(file))).join();
}

/** The run of this path, if it is still there and none of its files has changed. */
export function findSource(store: Store, path: string): number | undefined {
  const known = store.getSetting<StoredSource>(settingOf(path));
  return known && known.stamp === stampOf(known.files) ? store.runs.matching(known.runId)[0]?.id : undefined;
}

async function readTraced(path: string, context: JobContext): Promise<RunDraft> {
  if ((await executableKind(path)) === 'launch')
    return (await import('../../ptx')).executeLaunchFile(path, {}, context);
  const { drafts, failures } = await (
    await import('../../import/import-paths')
  ).importPaths({ paths: [path] }, context);
  const traced = drafts.filter(({ trace }) => trace?.kind === 'sass');
  if (traced.length === 1) return traced[0];
  if (traced.length > 1)
    throw new InputError(`holds ${traced.length} traced runs; name each as a workload`, { file: path });
  throw failures[0] ?? new InputError('holds no trace that can be simulated', { file: path });
}

export async function storeSource(path: string, context: JobContext): Promise<number> {
  const draft = await readTraced(path, context);
  const runId = context.save(draft, {});
  const files = [path, ...draft.provenance.sources];
  context.store.setSetting(settingOf(path), { runId, files, stamp: stampOf(files) } satisfies StoredSource);
  return runId;
}
