import { ellipsise } from '../../src-shared/format';
import type { Progress } from '../../src-shared/jobs';
import { plain } from './terminal';

export interface ProgressBar {
  update(progress: Progress): void;
  stop(): void;
}

const STEPS = 1000;
/** What the bar, the percentage and the time take of the line. */
const BAR_COLUMNS = 46;

/** Draws on stderr, and only on a terminal. It redraws from `update`, so a job may keep the thread busy. */
export async function startProgressBar(): Promise<ProgressBar> {
  if (!process.stderr.isTTY) return { update: () => {}, stop: () => {} };
  const { SingleBar, Presets } = (await import('cli-progress')).default;
  const format = '{bar} {percentage}%  {duration_formatted}  {step}';
  // Line wrapping is left alone: a job that is killed could not switch it back on.
  const bar = new SingleBar({ format, barsize: 28, clearOnComplete: true, linewrap: true }, Presets.shades_classic);
  bar.start(STEPS, 0, { step: '' });
  return {
    update({ fraction, step = '' }) {
      const room = Math.max(process.stderr.columns - BAR_COLUMNS, 10);
      bar.update(Math.round(fraction * STEPS), { step: ellipsise(plain(step), room) });
    },
    stop: () => bar.stop(),
  };
}
