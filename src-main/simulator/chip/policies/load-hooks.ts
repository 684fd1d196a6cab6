import * as plugins from '../plugins';
import type { MemoryRequest } from '../memory/request';

const NONE = -1;

function optionalPolicy(key: string, slots: i32): i32 {
  return plugins.isChosen(key, 'none') ? NONE : plugins.makePolicy(key, slots);
}

/** A cache's bypass policy and prefetcher, which only plug-ins have. */
export class LoadHooks {
  private readonly bypass: i32;
  private readonly prefetcher: i32;

  /** The keys are the parameters that choose them. */
  constructor(bypassKey: string, prefetcherKey: string, slots: i32) {
    this.bypass = optionalPolicy(bypassKey, slots);
    this.prefetcher = optionalPolicy(prefetcherKey, slots);
  }

  get areInUse(): boolean {
    return this.bypass !== NONE || this.prefetcher !== NONE;
  }

  /** For a load whose line is absent. */
  bypasses(request: MemoryRequest): boolean {
    return this.bypass !== NONE && plugins.bypasses(request.showTo(this.bypass));
  }

  /** Shows the prefetcher a load, and returns how many addresses it asks for. */
  observe(request: MemoryRequest, hit: boolean): i32 {
    return this.prefetcher === NONE ? 0 : plugins.observe(request.showTo(this.prefetcher), hit);
  }

  prefetchAddress(position: i32): f64 {
    return plugins.prefetchAddress(this.prefetcher, position);
  }
}
