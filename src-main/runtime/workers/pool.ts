/**
 * The one way to start worker threads. It runs requests on them, one at a time on each, and `serve` answers there.
 * A worker that dies fails its own request and no other.
 */
import { type Transferable, Worker } from 'node:worker_threads';
import { JobCancelled } from '../../../src-shared/job-requests';
import type { Progress } from '../../../src-shared/jobs';
import { fromPlainFailure, type WorkerMessage, type WorkerRequest } from './messages';

export interface Job<Result> {
  result: Promise<Result>;
  cancel(): void;
}

/** What cancelling does to a request that has started: ends its worker, asks it to stop, or stops waiting for it. */
export type Cancellation = 'terminate' | 'ask' | 'abandon';

interface Task<Update> extends WorkerRequest<unknown>, PromiseWithResolvers<unknown> {
  onProgress?(update: Update): void;
}

const IDLE_MS = 60_000;

export interface PoolOptions {
  script: string;
  workerData?: unknown;
  /** Ports within `workerData`, for a pool of one worker. */
  transferList?: Transferable[];
  size: number;
  /** An idle worker is ended after this long, to give its memory back. */
  idleMs?: number;
}

export class WorkerPool<Update = Progress> {
  private readonly waiting: Task<Update>[] = [];
  private readonly busy = new Map<Worker, Task<Update>>();
  private readonly idle = new Map<Worker, NodeJS.Timeout>();

  constructor(private readonly options: PoolOptions) {}

  start<Result>(request: unknown, cancellation: Cancellation, onProgress?: (update: Update) => void): Job<Result> {
    const cancelled = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
    const task: Task<Update> = { request, cancelled, onProgress, ...Promise.withResolvers() };
    this.waiting.push(task);
    this.dispatch();
    return { result: task.promise as Promise<Result>, cancel: () => this.cancel(task, cancellation) };
  }

  async close(): Promise<void> {
    for (const task of this.waiting.splice(0)) task.reject(new JobCancelled());
    for (const task of this.busy.values()) Atomics.store(task.cancelled, 0, 1);
    const workers = [...this.busy.keys(), ...this.idle.keys()];
    // An answer that is on its way would make its worker idle, and the process would then not wait for it to end.
    await Promise.all(workers.map((worker) => worker.removeAllListeners('message').terminate()));
  }

  private cancel(task: Task<Update>, cancellation: Cancellation): void {
    const askedBefore = Atomics.exchange(task.cancelled, 0, 1) === 1;
    const place = this.waiting.indexOf(task);
    if (place >= 0) this.waiting.splice(place, 1);
    if (place >= 0 || cancellation === 'abandon') return task.reject(new JobCancelled());
    if (cancellation === 'ask' && !askedBefore) return;
    for (const [worker, running] of this.busy) {
      if (running !== task) continue;
      // An answer that is already on its way must not hand the dying worker another request.
      worker.removeAllListeners('message');
      void worker.terminate();
    }
  }

  private dispatch(): void {
    while (this.busy.size < this.options.size) {
      const task = this.waiting.shift();
      if (!task) return;
      const [worker = this.spawn()] = this.idle.keys();
      this.wake(worker);
      this.busy.set(worker, task);
      worker.ref();
      worker.postMessage({ request: task.request, cancelled: task.cancelled } satisfies WorkerRequest<unknown>);
    }
  }

  private wake(worker: Worker): void {
    clearTimeout(this.idle.get(worker));
    this.idle.delete(worker);
  }

  private spawn(): Worker {
    const { script, workerData, transferList } = this.options;
    const worker = new Worker(script, { workerData, transferList, execArgv: [] });
    let cause: Error | undefined;
    worker.on('message', (message: WorkerMessage<Update>) => this.receive(worker, message));
    worker.on('error', (error: Error) => (cause = error));
    worker.on('exit', (code) => {
      const task = this.busy.get(worker);
      const death = new Error(`the job's worker died: ${cause?.message ?? `exit code ${code}`}`, { cause });
      task?.reject(task.cancelled[0] ? new JobCancelled() : death);
      this.busy.delete(worker);
      this.wake(worker);
      this.dispatch();
    });
    return worker;
  }

  private receive(worker: Worker, message: WorkerMessage<Update>): void {
    const task = this.busy.get(worker);
    if ('progress' in message) return task?.onProgress?.(message.progress);
    if ('failure' in message) task?.reject(fromPlainFailure(message.failure));
    else task?.resolve(message.result);
    this.busy.delete(worker);
    worker.unref();
    const retire = (): void => {
      this.wake(worker);
      void worker.terminate();
    };
    this.idle.set(worker, setTimeout(retire, this.options.idleMs ?? IDLE_MS).unref());
    this.dispatch();
  }
}
