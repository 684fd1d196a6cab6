/** Simulates blocks as a second thread parses them. */
import { once } from 'node:events';
import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from 'node:worker_threads';
import { InputError } from '../../../src-shared/diagnostic';
import type { SimulateRequest } from '../../../src-shared/jobs';
import type { EngineContext, RunDraft } from '../../engine';
import type { LaunchPlan } from '../../import/accel-sim-trace/kernel-list';
import { workerPath } from '../../runtime/paths';
import { resolveConfiguration } from '../../simulator/config/resolve';
import { KernelReader } from '../../trace/kernel-reader';
import type { HostCopy, KernelHeader, KernelTrace } from '../../trace/model';
import { GROWING, type ParserMessage, type ParserTask } from './parser-messages';
import { simulatedRun } from './result';
import { Application } from './timing';

/** The parser's messages, taken without returning to the event loop, as the simulator cannot. */
class Inbox {
  private held: ParserMessage | undefined;

  constructor(
    private readonly port: MessagePort,
    private readonly sent: Int32Array,
  ) {}

  peek(): ParserMessage {
    while (!this.held) {
      const count = Atomics.load(this.sent, 0);
      this.held = receiveMessageOnPort(this.port)?.message as ParserMessage | undefined;
      if (!this.held) Atomics.wait(this.sent, 0, count);
    }
    if (this.held.type !== 'failure') return this.held;
    const { error, reason, place } = this.held;
    throw reason === undefined ? error : new InputError(reason, place);
  }

  drop(): void {
    this.held = undefined;
  }
}

function growingReader(header: KernelHeader, inbox: Inbox, context: EngineContext): KernelReader {
  const trace: KernelTrace = { header, instructions: [], patterns: [], chunks: [], indexPages: [], blockCount: 0 };
  return new KernelReader(trace, context.chunks, () => {
    const message = inbox.peek();
    if (message.type !== 'growth') return false;
    inbox.drop();
    for (const list of GROWING) for (const item of message.growth[list]) (trace[list] as unknown[]).push(item);
    context.progress(message.progress);
    return true;
  });
}

export async function simulateBesideParser(
  plan: LaunchPlan,
  request: SimulateRequest,
  context: EngineContext,
  workspacePath: string,
): Promise<RunDraft> {
  const { port1, port2 } = new MessageChannel();
  const sent = new Int32Array(new SharedArrayBuffer(4));
  const task: ParserTask = { plan, kernels: request.kernels, workspacePath, port: port2, sent };
  const worker = new Worker(workerPath('parser'), { workerData: task, transferList: [port2] });
  try {
    // Once this thread blocks it sees no event, so a worker that cannot load must fail here.
    await once(worker, 'message');
    const inbox = new Inbox(port1, sent);
    let message = inbox.peek();
    const architecture = message.type === 'launch' ? message.header.architecture : 0;
    const gpu = await resolveConfiguration(request, { architecture });
    const application = new Application(gpu.configuration);
    const copies: HostCopy[] = [];
    for (; message.type !== 'end'; message = inbox.peek()) {
      inbox.drop();
      if (message.type !== 'launch') continue;
      for (const copy of message.copies) copies.push(copy);
      application.launch(growingReader(message.header, inbox, context), copies, () => {});
    }
    return simulatedRun(message.run, application.timings, gpu);
  } finally {
    port1.close();
    await worker.terminate();
  }
}
