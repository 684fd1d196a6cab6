/** What the chip asks of JavaScript. `../link/chip-link.ts` answers. A string must be a literal, as it is read only once. */

/** A property of the instruction that is being added, and the length and items of one that is a list. */
export declare function decoded(field: string): i32;
export declare function decodedItem(field: string, position: i32): i32;

/** Throws. */
export declare function tooLong(): void;

/** The answers to `reportCounts`. */
export declare function trafficCounted(counter: string, count: f64): void;
export declare function operationCounted(
  index: i32,
  stalls: StaticArray<f64>,
  idleLanes: f64,
  bankPasses: f64,
  lines: f64,
  warmed: f64,
): void;
