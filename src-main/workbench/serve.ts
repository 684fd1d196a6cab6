/** The worker's side of a `WorkerPool` whose `workerData` is a workspace's path. */
import { parentPort, workerData } from 'node:worker_threads';
import { Store } from '../store/store';
import { explainFailure, toPlainFailure } from './failures';
import { JobContext } from './job-context';
import type { WorkerMessage, WorkerRequest } from './worker-pool';

export function serve<Request>(perform: (request: Request, context: JobContext) => Promise<unknown>): void {
  const path = workerData as string;
  const send = (message: WorkerMessage): void => parentPort?.postMessage(message);
  let store: Store | undefined;

  async function answer({ request, cancelled }: WorkerRequest<Request>): Promise<void> {
    const context = new JobContext(() => (store ??= new Store(path)), {
      progress: (progress) => send({ progress }),
      isCancelled: () => Atomics.load(cancelled, 0) === 1,
    });
    try {
      send({ result: await perform(request, context).finally(context.checkStore) });
    } catch (error) {
      send({ failure: toPlainFailure(explainFailure(error, path)) });
    }
    store?.chunks.discard();
  }

  parentPort?.on('message', (message: WorkerRequest<Request>) => void answer(message));
}
