/** What lasts from launch to launch, whatever the module: memory and the heap. */
import { entryOf } from '../../../src-shared/collections';
import type { GpuFacts } from '../facts';
import { Heap } from './heap';
import { Memory } from './memory';

export class Device {
  readonly memory: Memory;
  /** As `cudaDeviceSetLimit` sets them, with CUDA's defaults. Each counts from before its first use. */
  readonly limits = { heapBytes: 8 << 20, stackBytes: 1024 };
  /** The warpgroups that have been started. */
  groupCount = 0;
  private heap: Heap | undefined;
  private readonly planes = new Map<string, number>();

  constructor(readonly facts: GpuFacts) {
    this.memory = new Memory(facts.memoryBytes);
  }

  get hasHeap(): boolean {
    return this.heap !== undefined;
  }

  requireHeap(): Heap {
    return (this.heap ??= new Heap(this.memory, this.limits.heapBytes));
  }

  /** Where in the machine's memory these words are kept. */
  constantWords(words: number[]): number {
    return entryOf(this.planes, words.join(), () => {
      const start = this.memory.reserve(4 * words.length);
      this.memory.machine.s32.set(words, start / 4);
      return start;
    });
  }
}
