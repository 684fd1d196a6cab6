import type { PolicyMakers, WaitingBlock } from '../../../src-shared/plugin';
import type { BUILT_IN } from './built-in';

/** Breadth first, onto the emptiest SM. A grid too small to fill the GPU is spread over all clusters. */
function spread({ number, blockCount, candidates, residentBlocks }: WaitingBlock): number {
  const used = Math.min(residentBlocks.length, blockCount);
  const inTurn = Math.floor(((number % used) * residentBlocks.length) / used);
  let best = candidates[0];
  for (const sm of candidates) {
    const excess = residentBlocks[sm] - residentBlocks[best];
    if (excess < 0 || (excess === 0 && best < inTurn)) best = sm;
  }
  return best;
}

export const DISPATCHERS = {
  spread: () => ({ pick: spread }),
  /** Fills one SM before it begins on the next, so that neighbouring blocks share an L1. */
  packed: () => ({ pick: ({ candidates }) => candidates[0] }),
} satisfies Record<(typeof BUILT_IN.dispatchers)[number], PolicyMakers['dispatchers']>;
