/** Runs the searches of several layers across threads. */
import { on } from 'node:events';
import { Worker } from 'node:worker_threads';
import { workerPath } from '../runtime/paths';
import { attemptLayer, type LayerOutcome, type LayerTask, type TimedCost } from './search/search-layer';

export type WorkerMessage = { outcome: LayerOutcome } | { seconds: number; best: TimedCost | undefined };

export interface PoolObserver {
  /** `seconds` is Infinity once the task has ended. */
  report(task: number, seconds: number, best: TimedCost | undefined): void;
  isCancelled(): boolean;
}

type Runner = (task: LayerTask, index: number) => LayerOutcome | Promise<LayerOutcome>;

const CANCEL_POLL_MS = 20;

function runnerInThisThread(observer: PoolObserver): Runner {
  return (task, index) =>
    attemptLayer(task, {
      report: (seconds, best) => observer.report(index, seconds, best),
      isCancelled: () => observer.isCancelled(),
    });
}

function runnerIn(worker: Worker, observer: PoolObserver): Runner {
  return async (task, index) => {
    worker.postMessage(task);
    for await (const [message] of on(worker, 'message', { close: ['exit'] }) as AsyncIterable<[WorkerMessage]>) {
      if ('outcome' in message) return message.outcome;
      observer.report(index, message.seconds, message.best);
    }
    throw new Error('a search thread ended before its layer did');
  };
}

/** In the order of the tasks. One that cancelling kept from starting has an empty outcome. */
export async function searchLayers(
  tasks: LayerTask[],
  threads: number,
  observer: PoolObserver,
): Promise<LayerOutcome[]> {
  const outcomes = tasks.map((): LayerOutcome => ({}));
  const queue = tasks.entries();
  async function drain(run: Runner): Promise<void> {
    for (const [index, task] of queue) {
      if (observer.isCancelled()) return;
      outcomes[index] = await run(task, index);
      observer.report(index, Infinity, outcomes[index].result?.improvements.at(-1));
    }
  }

  if (Math.min(threads, tasks.length) <= 1) {
    await drain(runnerInThisThread(observer));
    return outcomes;
  }
  const cancelled = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  const workers = tasks.slice(0, threads).map(() => new Worker(workerPath('layer-search'), { workerData: cancelled }));
  const poll = setInterval(() => Atomics.store(cancelled, 0, Number(observer.isCancelled())), CANCEL_POLL_MS);
  try {
    await Promise.all(workers.map((worker) => drain(runnerIn(worker, observer))));
    return outcomes;
  } finally {
    clearInterval(poll);
    await Promise.all(workers.map((worker) => worker.terminate()));
  }
}
