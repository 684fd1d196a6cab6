/**
 * A launch that computes nothing that is wanted does the same whenever its inputs are the same, block by block. Other
 * threads can therefore skip its blocks, and once it has been skipped whole, its repeats need not be executed at all.
 */
import { sum } from '../../../../src-shared/collections';
import type { Execution, Executor, GpuFacts } from '../../../ptx/executor';
import type { PlannedLaunch } from '../../../ptx/launch/loaded-plan';
import type { LaunchPlan } from '../../../ptx/launch/plan';
import type { InstructionTally } from '../../../trace/block-source';
import type { Split } from '../helpers/helpers';
import type { SourceRecipe } from '../helpers/tasks';

export class IndependentLaunches {
  /** By what was launched, since memory that matters was last written. */
  private readonly tallies = new Map<string, InstructionTally>();
  private readonly readsLaunchNumber: boolean;

  constructor(
    private readonly plan: LaunchPlan,
    private readonly executor: Executor,
    private readonly facts: Partial<GpuFacts>,
  ) {
    this.readsLaunchNumber = plan.ptx.text.includes('%gridid');
  }

  /** For every launch that is executed. Returns what to call once it has ended, with its warp instructions if they are known. */
  begin(position: number, { kernel, request }: PlannedLaunch, execution: Execution): (instructions?: number) => void {
    const { tallies } = this;
    if (this.readsLaunchNumber || !this.executor.independentInputsOf(kernel, request)) {
      tallies.clear();
      return () => tallies.clear();
    }
    const key = JSON.stringify(this.plan.launches[position]);
    const known = tallies.get(key);
    if (known) execution.repeat(known);
    return (instructions) => {
      if (known || execution.fault || execution.output) return;
      const tally = execution.skipped();
      if (sum(tally.executions, Number) === instructions) tallies.set(key, tally);
    };
  }

  splitOf(position: number, { kernel, request }: PlannedLaunch): Split | undefined {
    const { plan, executor, facts } = this;
    const allocations = executor.independentInputsOf(kernel, request);
    // A launch on another stream could write them meanwhile.
    if (!allocations || (allocations.length > 0 && plan.launches.some(({ stream }) => stream !== undefined))) return;
    const recipe = (): SourceRecipe => {
      const inputs = allocations.map(({ address, sizeBytes }) => {
        const bytes = new Uint8Array(new SharedArrayBuffer(sizeBytes));
        bytes.set(executor.bytes(address, sizeBytes));
        return { address, bytes };
      });
      const buffers = plan.buffers.map((buffer) => ({ ...buffer, init: undefined }));
      return { kind: 'plan', plan: { ...plan, buffers }, facts, position, request, inputs };
    };
    return { inputBytes: sum(allocations, ({ sizeBytes }) => sizeBytes), recipe };
  }
}
