/** Tells launch files and PTX from the start of their text. This file imports nothing, so asking is cheap. */

function hasKey(text: string, names: string): boolean {
  return new RegExp(`(?:^|[{,-])[ \\t]*["']?(?:${names})["']?[ \\t]*:`, 'm').test(text);
}

/** Keys come in any order, and a long list can push the others out of the head, so any two that belong are enough. */
export function isLaunchFile(headText: string): boolean {
  const has = (names: string): boolean => hasKey(headText, names);
  return (has('launches') && has('ptx|source|args')) || (has('buffers') && has('ptx|source|count'));
}

export function isPtx(headText: string): boolean {
  return /^[ \t]*\.version[ \t]+\d+\.\d+/m.test(headText) && /^[ \t]*\.target[ \t]+\w/m.test(headText);
}
