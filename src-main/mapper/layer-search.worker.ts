/** Searches the layers that it is sent, one after another. */
import { parentPort, workerData } from 'node:worker_threads';
import type { WorkerMessage } from './layer-pool';
import { attemptLayer, type LayerTask } from './search/search-layer';

const cancelled = workerData as Int32Array;
const send = (message: WorkerMessage): void => parentPort?.postMessage(message);

parentPort?.on('message', (task: LayerTask) => {
  const outcome = attemptLayer(task, {
    report: (seconds, best) => send({ seconds, best }),
    isCancelled: () => Atomics.load(cancelled, 0) !== 0,
  });
  send({ outcome });
});
