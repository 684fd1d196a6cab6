const WORD_BYTES = 8;

/**
 * A short run of bytes, kept to be recognised when it comes again. It is compared eight bytes at a time, read as
 * doubles: text never makes the two zeros, and a NaN merely fails to match.
 */
export class TextMemo {
  length = 0;
  private words: number[] = [];

  /** The run must be at least eight bytes long. */
  remember(view: DataView, start: number, end: number): void {
    this.length = end - start;
    this.words = [];
    for (let at = start; at + WORD_BYTES < end; at += WORD_BYTES) this.words.push(view.getFloat64(at, true));
    this.words.push(view.getFloat64(end - WORD_BYTES, true));
  }

  matches(view: DataView, start: number): boolean {
    const { words } = this;
    const last = words.length - 1;
    for (let i = 0; i < last; i++) if (view.getFloat64(start + i * WORD_BYTES, true) !== words[i]) return false;
    return last >= 0 && view.getFloat64(start + this.length - WORD_BYTES, true) === words[last];
  }
}
