/** What passes between a simulation and the threads that skip blocks for it. */
import type { GpuFacts, LaunchRequest } from '../../../ptx/executor';
import type { LaunchPlan } from '../../../ptx/launch/plan';
import type { KernelTrace } from '../../../trace/model';

/** What a helper needs to make its copy of a launch's source. */
export type SourceRecipe =
  | { kind: 'trace'; workspacePath: string; trace: KernelTrace }
  | {
      kind: 'plan';
      /** With no buffer's `init`. */
      plan: LaunchPlan;
      facts: Partial<GpuFacts>;
      position: number;
      request: LaunchRequest;
      /** In shared memory. */
      inputs: { address: number; bytes: Uint8Array }[];
    };

/** The words of `SkipTask.board`: the piece that the simulation has reached, and the first that no helper has taken. */
export const REACHED = 0;
export const UNTAKEN = 1;

export interface SkipTask {
  /** Tells one launch's outcomes from another's. */
  id: number;
  recipe: SourceRecipe;
  board: Int32Array;
}

export interface PieceOutcome {
  id: number;
  piece: number;
  outcome: unknown;
}
