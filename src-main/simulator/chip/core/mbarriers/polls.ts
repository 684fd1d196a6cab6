import { RecordCursor } from '../../../../trace/record-cursor';
import { Kind, Pipe } from '../../../codes';
import type { Warp } from '../warp';

const ahead = new RecordCursor();

/**
 * A trace records how often a warp polled an mbarrier under the tracer, which says nothing of a real run. This moves
 * the warp on to its last poll, and returns whether there was more than one.
 */
export function skipRepeatedPolls(warp: Warp): boolean {
  const words = warp.words;
  const position = warp.position;
  ahead.words = words;
  for (ahead.position = position; ahead.position < warp.end;) {
    ahead.step();
    const next = warp.operations[ahead.index];
    const kind = next.kind;
    const isSamePoll =
      kind === Kind.awaitMbarrier &&
      words[ahead.addressAt] === words[warp.addressAt] &&
      next.parity === warp.operation.parity;
    if (isSamePoll) warp.position = ahead.position;
    else if (kind !== Kind.branch && kind !== Kind.sleep && (kind !== Kind.arithmetic || next.pipe !== Pipe.none))
      break;
  }
  return warp.position !== position;
}
