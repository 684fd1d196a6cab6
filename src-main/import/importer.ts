import type { EngineContext, RunDraft } from '../engine';
import type { Source } from './source';

/** One file format. */
export interface Importer {
  /** The name that `--format` takes and `Run.format` holds. */
  format: string;
  /** Judges by content, never by the file's name. */
  recognises(source: Source): boolean;
  /** Other files that become part of this one's run, and so are not imported by themselves. */
  companions?(source: Source): Promise<string[]>;
  /** Salvages what it can as partial runs, and throws `InputError` where nothing can be kept. */
  read(source: Source, context: EngineContext): Promise<RunDraft[]>;
}
