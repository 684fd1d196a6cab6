import { entryOf } from './collections';

/** A total for each key of many records. They mostly list their keys in one order, which spares the look-ups. */
export class KeyedTotals<Total> {
  readonly byKey = new Map<string, Total>();
  private readonly lastKeys: string[] = [];
  private readonly lastTotals: Total[] = [];

  constructor(private readonly create: () => Total) {}

  /** `position` is the key's in its record. */
  at(position: number, key: string): Total {
    if (this.lastKeys[position] === key) return this.lastTotals[position];
    this.lastKeys[position] = key;
    return (this.lastTotals[position] = entryOf(this.byKey, key, this.create));
  }
}
