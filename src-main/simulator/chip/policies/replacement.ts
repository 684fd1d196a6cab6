import * as plugins from '../plugins';
import type { MemoryRequest } from '../memory/request';
import type { Slots } from '../memory/slots';

/** As in `src-shared/plugin.ts`. */
export abstract class Replacement {
  abstract inserted(slot: i32, request: MemoryRequest): void;
  abstract used(slot: i32, request: MemoryRequest): void;
  abstract victim(first: i32, ways: i32, request: MemoryRequest): i32;
}

/** Evicts the line that came first or, where uses count, the one that was least recently used. */
class Oldest extends Replacement {
  private clock: i32 = 0;

  constructor(
    private readonly slots: Slots,
    private readonly countsUses: boolean,
  ) {
    super();
  }

  inserted(slot: i32, _request: MemoryRequest): void {
    this.slots.at(slot).stamp = ++this.clock;
  }

  used(slot: i32, _request: MemoryRequest): void {
    if (this.countsUses) this.slots.at(slot).stamp = ++this.clock;
  }

  victim(first: i32, ways: i32, _request: MemoryRequest): i32 {
    const slots = this.slots;
    let victim = first;
    let oldest = slots.at(first).stamp;
    for (let slot = first + 1; slot < first + ways; slot++) {
      const stamp = slots.at(slot).stamp;
      // Comparing by difference keeps the order when the clock wraps.
      const isOlder = stamp - oldest < 0;
      victim = isOlder ? slot : victim;
      oldest = isOlder ? stamp : oldest;
    }
    return victim;
  }
}

/** Seeded, so that runs repeat. */
class Random extends Replacement {
  private state: i32 = 1;

  inserted(_slot: i32, _request: MemoryRequest): void {}

  used(_slot: i32, _request: MemoryRequest): void {}

  victim(first: i32, ways: i32, _request: MemoryRequest): i32 {
    this.state = this.state * 1664525 + 1013904223;
    return first + ((this.state >>> 16) % ways);
  }
}

class PluginReplacement extends Replacement {
  constructor(private readonly policy: i32) {
    super();
  }

  inserted(slot: i32, request: MemoryRequest): void {
    plugins.inserted(request.showTo(this.policy), slot);
  }

  used(slot: i32, request: MemoryRequest): void {
    plugins.used(request.showTo(this.policy), slot);
  }

  victim(first: i32, ways: i32, request: MemoryRequest): i32 {
    return plugins.victim(request.showTo(this.policy), first, ways);
  }
}

/** `key` is the parameter that chooses it. */
export function newReplacement(key: string, slots: Slots): Replacement {
  if (plugins.isChosen(key, 'lru')) return new Oldest(slots, true);
  if (plugins.isChosen(key, 'fifo')) return new Oldest(slots, false);
  if (plugins.isChosen(key, 'random')) return new Random();
  return new PluginReplacement(plugins.makePolicy(key, slots.count));
}
