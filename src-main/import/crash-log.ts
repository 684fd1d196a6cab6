/** A log with no results in it: a tool's banner at most, and perhaps a crash. */
import type { EngineContext, RunDraft } from '../engine';
import { Preamble } from './nvbit/preamble';
import { BARE_LOG, draftsOf } from './results';
import type { Source } from './source';
import { scanLog } from './text/log';

export async function read(source: Source, context: EngineContext): Promise<RunDraft[]> {
  const preamble = new Preamble();
  const faults = await scanLog(source, context, preamble);
  const underNvbit = preamble.version && faults.crashes?.length;
  return draftsOf(
    source,
    underNvbit ? [{ ...BARE_LOG, kind: 'traced', provenance: preamble.provenance() }] : [],
    faults,
  );
}
