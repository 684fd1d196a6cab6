import type { PolicyKind } from '../../../src-shared/plugin';

/** The policies that need no plug-in. Dispatchers are beside this file, and the others in `chip/policies`. */
export const BUILT_IN = {
  /** Greedy, then round robin; greedy, then youngest; greedy, then oldest; loose round robin; always the oldest. */
  schedulers: ['grr', 'gty', 'gto', 'lrr', 'oldest'],
  dispatchers: ['spread', 'packed'],
  replacements: ['lru', 'fifo', 'random'],
  bypasses: ['none'],
  prefetchers: ['none'],
  mappings: ['hashed', 'linear'],
} as const satisfies Record<PolicyKind, readonly string[]>;
