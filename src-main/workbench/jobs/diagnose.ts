import type { RunContent } from '../../../src-shared/run';
import { diagnose } from '../../import/diagnose';
import type { ChunkStore } from '../../trace/chunks';
import type { JobContext } from '../job-context';

/** A diagnosis keeps no trace, however long. */
const NO_CHUNKS: ChunkStore = { put: () => {}, get: () => undefined, flush: () => {} };

export async function diagnoseLog(
  { path }: { path: string },
  { progress, isCancelled }: JobContext,
): Promise<RunContent[]> {
  const drafts = await diagnose({ path }, { chunks: NO_CHUNKS, progress, isCancelled });
  return drafts.map((draft) => ({
    ...draft,
    trace: undefined,
    kernels: draft.kernels.map((kernel) => ({ ...kernel, details: undefined })),
  }));
}
