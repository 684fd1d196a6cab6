/** Skips pieces of a launch ahead of the simulation, in a copy of the launch's source. */
import { type MessagePort, workerData } from 'node:worker_threads';
import { serve } from '../../../runtime/workers/serve';
import { pieceBlocksOf, type SplittableSource } from '../../../trace/block-source';
import { volume } from '../../../trace/model';
import { withCopy } from './copies';
import { type PieceOutcome, REACHED, type SkipTask, UNTAKEN } from './tasks';

/** The simulation never waits for a piece, so it must not get to one while that is under way. */
const LEAD_PIECES = 4;

const port = workerData as MessagePort;

function takePiece(board: Int32Array): number {
  for (;;) {
    const untaken = Atomics.load(board, UNTAKEN);
    const piece = Math.max(untaken, Atomics.load(board, REACHED) + LEAD_PIECES);
    if (Atomics.compareExchange(board, UNTAKEN, untaken, piece + 1) === untaken) return piece;
  }
}

function help({ id, board }: SkipTask, source: SplittableSource): void {
  const [size, total] = [pieceBlocksOf(source), volume(source.header.grid)];
  for (let done = 0, piece; (piece = takePiece(board)) * size < total; done = (piece + 1) * size) {
    const outcome = source.outcomeOf(piece * size - done, Math.min(size, total - piece * size));
    if (outcome === undefined) return;
    port.postMessage({ id, piece, outcome } satisfies PieceOutcome);
  }
}

// The simulating thread never returns to its event loop, so tasks and outcomes go through a port of their own. What fails
// here ends this thread alone: the simulation then meets it itself.
serve(() => void port.on('message', (task: SkipTask) => void withCopy(task.recipe, (source) => help(task, source))));
