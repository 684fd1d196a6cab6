/** A growable array of 32-bit words. */
export class WordBuffer {
  words: Int32Array;
  length = 0;

  constructor(capacity: number) {
    this.words = new Int32Array(capacity);
  }

  /** Makes room for `count` more words. */
  reserve(count: number): void {
    if (this.length + count <= this.words.length) return;
    const larger = new Int32Array(Math.max(this.length + count, this.words.length * 2));
    larger.set(this.words);
    this.words = larger;
  }

  push4(a: number, b: number, c: number, d: number): void {
    this.reserve(4);
    const { words, length } = this;
    words[length] = a;
    words[length + 1] = b;
    words[length + 2] = c;
    words[length + 3] = d;
    this.length = length + 4;
  }

  append(source: Int32Array, start: number, count: number): void {
    this.reserve(count);
    copyWords(source, start, this.words, this.length, count);
    this.length += count;
  }

  contents(): Int32Array {
    return this.words.subarray(0, this.length);
  }
}

/** Below this, a loop is faster than making the view that `set` needs. */
const SHORT_COPY_WORDS = 96;

export function copyWords(source: Int32Array, from: number, target: Int32Array, to: number, count: number): void {
  if (count > SHORT_COPY_WORDS) target.set(source.subarray(from, from + count), to);
  else for (let i = 0; i < count; i++) target[to + i] = source[from + i];
}
