/** Makes the policies that run in JavaScript: those of plug-ins, and the built-in dispatchers. */
import type { CacheSetup, Plugin, PolicyKind, PolicyMakers } from '../../../src-shared/plugin';
import type { Configuration } from '../../../src-shared/run';
import { DISPATCHERS } from './dispatchers';

const OWN: Plugin = { name: 'built-in', dispatchers: DISPATCHERS };

/** The parameters that choose a policy, and the kind of each. */
export const POLICY_KEYS = {
  'sm.scheduler': 'schedulers',
  'sm.dispatcher': 'dispatchers',
  'l1.replacement': 'replacements',
  'l2.replacement': 'replacements',
  'l1.bypass': 'bypasses',
  'l2.bypass': 'bypasses',
  'l1.prefetcher': 'prefetchers',
  'l2.prefetcher': 'prefetchers',
  'l2.mapping': 'mappings',
} as const satisfies Record<string, PolicyKind>;

export type PolicyKey = keyof typeof POLICY_KEYS;
type PolicyOf<Key extends PolicyKey> = ReturnType<PolicyMakers[(typeof POLICY_KEYS)[Key]]>;

export class Policies {
  /** The plug-ins' counters, as `<plug-in>.<counter>`. */
  private readonly counters = new Map<string, { value: number }>();

  constructor(
    private readonly gpu: Configuration,
    private readonly plugins: readonly Plugin[] = [],
  ) {
    for (const { name, counters = [] } of plugins)
      for (const counter of counters) this.counters.set(`${name}.${counter}`, { value: 0 });
  }

  /** What has been counted so far. */
  counts(): Record<string, number> {
    return Object.fromEntries([...this.counters].map(([name, { value }]) => [name, value]));
  }

  /** `slots` is for a cache's policy. */
  make<Key extends PolicyKey>(key: Key, slots = 0): PolicyOf<Key> {
    const name = String(this.gpu[key]);
    for (const plugin of [OWN, ...this.plugins]) {
      const table: Record<string, (setup: CacheSetup) => unknown> = plugin[POLICY_KEYS[key]] ?? {};
      if (Object.hasOwn(table, name)) return table[name](this.setupOf(plugin, slots)) as PolicyOf<Key>;
    }
    throw new Error(`${key} names no policy: ${name}`);
  }

  private setupOf({ name, parameters = {}, counters = [] }: Plugin, slots: number): CacheSetup {
    const own = new Map(counters.map((counter) => [counter, this.counters.get(`${name}.${counter}`)]));
    return {
      slots,
      gpu: this.gpu,
      parameters: Object.fromEntries(Object.keys(parameters).map((key) => [key, Number(this.gpu[`${name}.${key}`])])),
      count(counter, amount = 1) {
        const total = own.get(counter);
        if (!total) throw new Error(`"${counter}" is not among its counters`);
        total.value += amount;
      },
    };
  }
}
