/** Collecting garbage takes a walk over all live objects, and is safe only between turns. It waits until there is enough. */

const COLLECTED_FROM_BYTES = 4 << 20;

let shortLivedBytes: f64 = 0;

/** For what is made again and again. A guess at its size will do. */
export function noteShortLived(bytes: i32): void {
  shortLivedBytes += bytes;
}

/** No caller within the chip may hold an object that no global leads to. */
export function collectIfDue(): void {
  if (shortLivedBytes < COLLECTED_FROM_BYTES) return;
  shortLivedBytes = 0;
  __collect();
}
