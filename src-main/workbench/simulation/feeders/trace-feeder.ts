/** Feeds a packed trace: its launches, each after the host's copies that came before it. */
import { sum } from '../../../../src-shared/collections';
import type { BlockSource } from '../../../trace/block-source';
import { KernelReader } from '../../../trace/kernel-reader';
import type { HostCopy } from '../../../trace/model';
import { TraceSource } from '../../../trace/trace-source';
import type { Application, Launch, TimedLaunch } from '../application';
import { HelpedSource } from '../helpers/helped-source';
import type { SourceRecipe } from '../helpers/tasks';
import { DefaultStream, UNNAMED_STREAM } from './default-stream';
import { type Fed, fallbackOf, type Feeder, type TracedRun } from './feeder';

/** Sends the commands of a trace, which may still be being read. */
export class TraceCommands {
  readonly timed: (TimedLaunch | undefined)[] = [];
  private readonly streams: DefaultStream;
  private readonly overlaps: boolean;
  private copied = 0;

  /** A launch file says all about its streams, and its copies only stand for what its buffers begin with. */
  constructor(
    private readonly application: Application,
    private readonly isOfLaunchFile: boolean,
    /** Where helpers find the chunks of a trace that is whole. Empty where they cannot. */
    private readonly workspacePath = '',
  ) {
    this.overlaps = isOfLaunchFile || application.gpu.configuration['launch.traceStreams'];
    this.streams = new DefaultStream(application.device, isOfLaunchFile ? UNNAMED_STREAM : '0');
  }

  launch(reader: KernelReader, copies: HostCopy[], more: Pick<Launch, 'progress' | 'instructions'> = {}): void {
    const { application, streams, timed } = this;
    const position = timed.push(undefined) - 1;
    for (; copies[this.copied]?.beforeKernel <= position; this.copied++) {
      const { address, bytes } = copies[this.copied];
      application.device.copy(streams.before(streams.name), {
        kind: 'hostToDevice',
        address,
        bytes,
        untimed: this.isOfLaunchFile,
      });
    }
    application.launch(streams.before(this.overlaps ? reader.trace.header.stream : streams.name), {
      ...more,
      open: () => this.sourceOf(reader),
      ended: (launch) => {
        timed[position] = launch;
        reader.release();
      },
    });
    if (!this.overlaps) application.synchronize();
  }

  private sourceOf(reader: KernelReader): BlockSource {
    const { application, workspacePath } = this;
    const source = new TraceSource(reader);
    if (!application.helpers || workspacePath === '') return source;
    function recipe(): SourceRecipe {
      application.context.chunks.flush();
      return { kind: 'trace', workspacePath, trace: reader.trace };
    }
    return new HelpedSource(source, source, application.helpers, () => ({ inputBytes: 0, recipe }));
  }
}

/** `share` is the part of the job's progress that timing takes. */
export function traceFeeder(run: TracedRun, workspacePath: string, share = 1): Feeder {
  function feed(application: Application): Fed {
    const { context } = application;
    const commands = new TraceCommands(application, run.format === 'launch-file', workspacePath);
    const total = Math.max(
      1,
      sum(run.kernels, ({ metrics }) => metrics.warpInstructions),
    );
    let queued = 0;
    for (const [index, { displayName, metrics }] of run.kernels.entries()) {
      const [before, instructions = 0] = [queued, metrics.warpInstructions];
      const progress = (fraction: number): void =>
        context.progress({
          fraction: 1 - share * (1 - (before + fraction * instructions) / total),
          step: `Simulating ${displayName}`,
        });
      commands.launch(new KernelReader(run.trace.kernels[index], context.chunks), run.trace.copies, {
        instructions,
        progress,
      });
      queued += instructions;
    }
    application.synchronize();
    return { run, timed: commands.timed };
  }
  return { fallback: fallbackOf(run), feed };
}
