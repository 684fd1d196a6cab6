export function sum<T>(items: Iterable<T>, valueOf: (item: T) => number | undefined): number {
  let total = 0;
  for (const item of items) total += valueOf(item) ?? 0;
  return total;
}

/** The first item with the highest score. */
export function maxBy<T>(items: Iterable<T>, scoreOf: (item: T) => number): T | undefined {
  let best: T | undefined;
  let bestScore = -Infinity;
  for (const item of items) {
    const score = scoreOf(item);
    if (score > bestScore) [best, bestScore] = [item, score];
  }
  return best;
}

/** The `count` items with the highest scores, highest first. */
export function topBy<T>(items: readonly T[], count: number, scoreOf: (item: T) => number): T[] {
  return items.toSorted((a, b) => scoreOf(b) - scoreOf(a)).slice(0, count);
}

/** The map's value for the key, made first if there is none. */
export function entryOf<K, V>(
  map: { get(key: K): V | undefined; set(key: K, value: V): void },
  key: K,
  create: () => V,
): V {
  let value = map.get(key);
  if (value === undefined) map.set(key, (value = create()));
  return value;
}
