/** The further threads of one simulation. They skip blocks ahead of it, and are started when a launch first needs them. */
import { availableParallelism } from 'node:os';
import { MessageChannel, type MessagePort, receiveMessageOnPort } from 'node:worker_threads';
import { workerPath } from '../../../runtime/paths';
import { WorkerPool } from '../../../runtime/workers/pool';
import type { PieceOutcome, SkipTask, SourceRecipe } from './tasks';

/** A helper takes over half a second to start. Unless threads are asked for, there is one for each so long of skipping. */
const MS_FOR_A_HELPER = 1500;
/** The memory of all helpers, and of each besides its copy of the launch's inputs. */
const MOST_BYTES = 640 << 20;
const HELPER_BYTES = 90 << 20;

/** How a launch can be shared out. */
export interface Split {
  inputBytes: number;
  recipe(): SourceRecipe;
}

export class Helpers {
  private readonly started: { pool: WorkerPool; port: MessagePort }[] = [];
  private tasks = 0;

  /** `threads` counts the simulation's own. */
  constructor(private readonly threads: number | undefined) {}

  /** For a launch whose blocks would take so long to skip in one thread. `splitOf` gives nothing where they cannot be shared. */
  beginIfUseful(skipMs: number, splitOf: () => Split | undefined): SkipTask | undefined {
    const threads = this.threads ?? Math.min(availableParallelism(), 1 + Math.floor(skipMs / MS_FOR_A_HELPER));
    const split = threads > 1 ? splitOf() : undefined;
    if (!split) return undefined;
    const count = Math.min(
      threads - 1,
      Math.floor((MOST_BYTES - split.inputBytes) / (HELPER_BYTES + split.inputBytes)),
    );
    if (count < 1) return undefined;
    const board = new Int32Array(new SharedArrayBuffer(2 * Int32Array.BYTES_PER_ELEMENT));
    const task = { id: this.tasks++, recipe: split.recipe(), board };
    while (this.started.length < count) this.start();
    for (const { port } of this.started.slice(0, count)) port.postMessage(task);
    return task;
  }

  /** What has come since the last call. */
  *outcomes(): Generator<PieceOutcome> {
    for (const { port } of this.started)
      for (let received; (received = receiveMessageOnPort(port));) yield received.message as PieceOutcome;
  }

  async close(): Promise<void> {
    for (const { port } of this.started) port.close();
    await Promise.all(this.started.map(({ pool }) => pool.close()));
  }

  private start(): void {
    const { port1, port2 } = new MessageChannel();
    const pool = new WorkerPool({ script: workerPath('skip'), size: 1, workerData: port2, transferList: [port2] });
    // The simulation does all that no helper has done, so it can do without one that fails.
    pool.start(undefined, 'terminate').result.catch(() => {});
    this.started.push({ pool, port: port1 });
  }
}
