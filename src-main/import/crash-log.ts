/** A log with no results in it: a tool's banner at most, and perhaps a crash. */
import type { EngineContext, RunDraft } from '../engine';
import type { Source } from './source';
import { readLog } from './text/log';

export function read(source: Source, context: EngineContext): Promise<RunDraft[]> {
  return readLog(source, context, { line: () => {}, finish: () => [] });
}
