import { readFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ChipMemory } from '../../src-main/simulator/link/chip-memory';
import { policyCalls } from '../../src-main/simulator/link/policy-calls';
import { TooLong } from '../../src-main/simulator/too-long';
import { compileChecked } from './checked-chip';
import { PLAIN } from './kernels';

const MISS = -1;
const compiled = new WebAssembly.Module(readFileSync(compileChecked('test/simulator/chip-parts.ts')));

function parts(changes = {}) {
  const gpu = { ...PLAIN, 'l1.sizeBytes': 256, 'l1.ways': 2, ...changes };
  const memory = new ChipMemory();
  const throws = (error) => () => {
    throw error;
  };
  const { exports } = new WebAssembly.Instance(compiled, {
    gpu,
    plugins: policyCalls(gpu, undefined, memory),
    host: { tooLong: throws(new TooLong()) },
    env: { memory: memory.memory, abort: throws(new Error('out of bounds')) },
  });
  exports.build();
  return exports;
}

describe('calendar', () => {
  test('requests that come together queue', () => {
    const { book } = parts();
    expect([0, 0, 0].map((cycle) => book(0, cycle, 10))).toEqual([0, 10, 20]);
    expect(book(1, 0, 10)).toBe(0);
  });

  test('an early request that is booked late does not wait for a later one', () => {
    const { book } = parts();
    expect([1000, 100].map((cycle) => book(0, cycle, 40))).toEqual([1000, 100]);
  });

  test('a backlog past the limit of cycles is refused', () => {
    expect(() => parts().book(0, 499_999_000, 2000)).toThrow('limit of 500,000,000 cycles');
  });

  test('throughput is exact over a backlog far longer than its ring', () => {
    const { book } = parts();
    const starts = Array.from({ length: 40_000 }, (_, i) => book(0, i % 16, 2.5));
    expect(starts.at(-1)).toBe(Math.floor(39_999 * 2.5));
  });
});

describe('sector cache', () => {
  function survivors(policy) {
    const cache = parts({ 'l1.replacement': policy });
    [1, 2, 1, 3].forEach((line) => cache.findOrInsert(line));
    return [1, 2, 3].filter((line) => cache.peek(line) !== MISS);
  }

  test('LRU keeps the line that was used, and FIFO the one that came last', () => {
    expect([survivors('lru'), survivors('fifo')]).toEqual([
      [1, 3],
      [2, 3],
    ]);
    expect(survivors('random')).toHaveLength(2);
  });

  test('a set of any size holds the lines that were used last, and none once it has been emptied', async () => {
    const uses = fc.array(fc.integer({ min: 0, max: 40 }), { size: 'large' });
    const property = fc.property(fc.integer({ min: 1, max: 35 }), uses, (ways, lines) => {
      const cache = parts({ 'l1.sizeBytes': 128 * ways, 'l1.ways': ways });
      const held = () => [...new Set(lines.toReversed())].filter((line) => cache.peek(line) !== MISS);
      lines.forEach((line) => cache.findOrInsert(line));
      expect(held()).toEqual([...new Set(lines.toReversed())].slice(0, ways));
      cache.empty();
      expect(held()).toEqual([]);
    });
    await fc.assert(property, { seed: 20270101, numRuns: 60 });
  });

  test('only the sectors being filled make a reader wait', () => {
    const cache = parts();
    const slot = cache.findOrInsert(7);
    cache.fill(slot, 0b0001, 0, 50);
    cache.fill(slot, 0b0010, 100, 400);
    expect([cache.readyAt(slot, 0b0001, 200), cache.readyAt(slot, 0b0011, 200), cache.missing(slot, 0b1111)]).toEqual([
      0, 400, 0b1100,
    ]);
  });

  test.each([3, 300])('all %i fills have ended when the next kernel begins', (count) => {
    const cache = parts({ 'l1.sizeBytes': 1 << 17, 'l1.ways': 8 });
    const slots = Array.from({ length: count }, (_, line) => cache.findOrInsert(line));
    for (const slot of slots) cache.fill(slot, 0b0001, 100, 400);
    cache.finishFills();
    expect(new Set(slots.map((slot) => cache.readyAt(slot, 0b0001, 200)))).toEqual(new Set([0]));
  });

  test('a reader that comes before the fill was asked for waits only as long as the fill takes', () => {
    const cache = parts();
    const slot = cache.findOrInsert(7);
    cache.fill(slot, 0b0001, 100, 400);
    expect(cache.readyAt(slot, 0b0001, 30)).toBe(330);
  });
});

test('hashing spreads a stride that linear mapping crowds on one target', () => {
  function targets(mapping) {
    const { targetOf } = parts({ 'l2.mapping': mapping });
    return new Set(Array.from({ length: 400 }, (_, i) => targetOf(40 * i, 40))).size;
  }
  expect([targets('linear'), targets('hashed')]).toEqual([1, 40]);
});
