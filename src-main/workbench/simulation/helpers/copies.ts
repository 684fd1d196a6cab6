import type { SplittableSource } from '../../../trace/block-source';
import { KernelReader } from '../../../trace/kernel-reader';
import { TraceSource } from '../../../trace/trace-source';
import type { SourceRecipe } from './tasks';

/** Makes a copy of a launch's source, which lasts as long as its use. */
export async function withCopy(recipe: SourceRecipe, use: (source: SplittableSource) => void): Promise<void> {
  if (recipe.kind === 'trace') {
    const chunks = (await import('../../../store/chunk-store')).openChunkStore(recipe.workspacePath);
    try {
      return use(new TraceSource(new KernelReader(recipe.trace, chunks)));
    } finally {
      chunks.close();
    }
  }
  const [{ Executor }, { LoadedPlan }, { reopenPlan }] = await Promise.all([
    import('../../../ptx/executor'),
    import('../../../ptx/launch/loaded-plan'),
    import('../../../ptx/launch/plan'),
  ]);
  const executor = new Executor(recipe.facts);
  const { kernel } = LoadedPlan.unfilled(reopenPlan(recipe.plan), executor).launches[recipe.position];
  for (const { address, bytes } of recipe.inputs) executor.bytes(address, bytes.length).set(bytes);
  use(executor.launch(kernel, recipe.request));
}
