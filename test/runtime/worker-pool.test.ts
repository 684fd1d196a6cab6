import { expect, onTestFinished, test } from 'vitest';
import { WorkerPool } from '../../src-main/runtime/workers/pool';
import { InputError } from '../../src-shared/diagnostic';
import { JobCancelled } from '../../src-shared/job-requests';
import { scratchFolder, writeFile } from '../support/scratch';

const WORKER = `
const { parentPort, threadId } = require('node:worker_threads');
const actions = {
  identify: () => ({ result: threadId }),
  refuse: () => ({ failure: { reason: 'no such key', place: { file: 'gpu.yaml', line: 3 } } }),
  exit: () => process.exit(7),
  throw: () => { throw new Error('out of luck'); },
  spin: () => { for (;;); },
  search: (cancelled) => { while (!Atomics.load(cancelled, 0)); return { result: threadId }; },
};
parentPort.on('message', ({ request, cancelled }) => {
  parentPort.postMessage({ progress: { fraction: 0 } });
  parentPort.postMessage(actions[request](cancelled));
});`;

function poolOf(size) {
  const script = writeFile(scratchFolder(), 'worker.cjs', WORKER);
  const pool = new WorkerPool({ script, workerData: null, size, idleMs: 60_000 });
  onTestFinished(() => pool.close());
  return pool;
}

async function running(pool, request, cancellation) {
  const { promise, resolve } = Promise.withResolvers();
  const job = pool.start(request, cancellation, resolve);
  await promise;
  return job;
}

const identify = (pool) => pool.start('identify', 'terminate').result;

test('a worker is used again, also after a refusal, which keeps its place', async () => {
  const pool = poolOf(1);
  const first = await identify(pool);
  const refusal = await pool.start('refuse', 'terminate').result.catch((error) => error);
  expect(refusal).toBeInstanceOf(InputError);
  expect(refusal.message).toBe('gpu.yaml:3: no such key');
  expect(await identify(pool)).toBe(first);
});

test.each([
  ['exit', /exit code 7/],
  ['throw', /out of luck/],
])('a worker that dies by %s fails its own request alone', async (request, message) => {
  const pool = poolOf(2);
  const neighbour = await running(pool, 'search', 'ask');
  const [dying, queued] = [pool.start(request, 'terminate').result, identify(pool)];
  await expect(dying).rejects.toThrow(message);
  neighbour.cancel();
  expect(await queued).toBeTypeOf('number');
  expect(await neighbour.result).toBeTypeOf('number');
});

test('cancelling ends a busy worker, and takes a waiting request out of the queue', async () => {
  const pool = poolOf(1);
  const busy = await running(pool, 'spin', 'terminate');
  const waiting = pool.start('spin', 'terminate');
  waiting.cancel();
  await expect(waiting.result).rejects.toThrow(JobCancelled);
  busy.cancel();
  await expect(busy.result).rejects.toThrow(JobCancelled);
  expect(await identify(pool)).toBeTypeOf('number');
});

test('a request that does not stop when asked is ended when asked again', async () => {
  const job = await running(poolOf(1), 'spin', 'ask');
  job.cancel();
  job.cancel();
  await expect(job.result).rejects.toThrow(JobCancelled);
});

test('an abandoned request leaves its worker warm', async () => {
  const pool = poolOf(1);
  const first = await identify(pool);
  const job = await running(pool, 'search', 'abandon');
  job.cancel();
  await expect(job.result).rejects.toThrow(JobCancelled);
  expect(await identify(pool)).toBe(first);
});

test('closing cancels what runs and what waits', async () => {
  const pool = poolOf(1);
  const jobs = [await running(pool, 'spin', 'ask'), pool.start('spin', 'ask')];
  const outcomes = Promise.allSettled(jobs.map((job) => job.result));
  await pool.close();
  expect((await outcomes).map((outcome) => outcome.reason.name)).toEqual(['JobCancelled', 'JobCancelled']);
});

test('closing ignores an answer that is on its way, which would let the process end before the worker has', async () => {
  const pool = poolOf(1);
  await identify(pool);
  const { result } = pool.start('identify', 'terminate');
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 200);
  await Promise.all([pool.close(), expect(result).rejects.toThrow(JobCancelled)]);
});
