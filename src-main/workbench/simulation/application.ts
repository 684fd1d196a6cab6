/** One application on one simulated GPU. Feeders give it commands, and it gathers the launches' timings. */
import type { Diagnostic } from '../../../src-shared/diagnostic';
import type { EngineContext } from '../../engine';
import type { ResolvedGpu } from '../../simulator/config/resolve';
import { Device, type DeviceOptions, type LaunchCommand } from '../../simulator/device';
import type { KernelTiming } from '../../simulator/kernel-timing';
import type { Marker } from '../../simulator/streams';
import { TooLong } from '../../simulator/too-long';
import type { Helpers } from './helpers/helpers';

export interface TimedLaunch {
  timing: KernelTiming;
  startNs: number;
}

export interface Launch extends Omit<LaunchCommand, 'ended'> {
  ended(launch: TimedLaunch): void;
}

export class Application {
  /** Copies, markers and the host's time are asked of it directly. */
  readonly device: Device;
  /** Why the device stopped for good before the application had ended, if it did. */
  stop: Diagnostic | undefined;
  private endedLaunches = 0;

  constructor(
    readonly gpu: ResolvedGpu,
    readonly context: EngineContext,
    options: Pick<DeviceOptions, 'exact' | 'budget'> = {},
    /** Absent where the simulation is to keep to its own thread. */
    readonly helpers?: Helpers,
  ) {
    this.device = new Device(gpu.configuration, { ...options, plugins: gpu.plugins });
  }

  launch(stream: string, launch: Launch): Marker {
    return this.device.launch(stream, {
      ...launch,
      ended: (timing, startNs) => {
        this.endedLaunches++;
        launch.ended({ timing, startNs });
      },
    });
  }

  /** As the device's, but a launch that is too long to time keeps those before it. Returns false from then on. */
  synchronize(marker?: Marker): boolean {
    try {
      if (!this.stop) this.device.synchronize(marker);
    } catch (error) {
      if (!(error instanceof TooLong) || this.endedLaunches === 0) throw error;
      const message = `${error.reason}; the ${this.endedLaunches} before it are kept`;
      this.stop = { severity: 'error', code: 'launch-too-long', message, advice: 'Simulate it without --exact.' };
    }
    return !this.stop;
  }
}

/** A context whose progress covers only a part of the whole job's. */
export function within(context: EngineContext, from: number, until: number): EngineContext {
  return {
    chunks: context.chunks,
    isCancelled: () => context.isCancelled(),
    progress: (progress) =>
      context.progress({ ...progress, fraction: from + (until - from) * (progress.fraction ?? 0) }),
  };
}
