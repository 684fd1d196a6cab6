import { areAddressesScarce, reservingAddresses } from '../../runtime/address-space';
import { copyWords } from '../../trace/word-buffer';
import type { Handle } from './chip-link';

const PAGE_BYTES = 1 << 16;
const FIRST_PAGES = 16;
const LEAST_INBOX_WORDS = 1 << 14;

/** The chip's memory as JavaScript sees it. A view of it becomes empty when it grows. Addresses come signed. */
export class ChipMemory {
  readonly mostBytes = areAddressesScarce() ? 2 ** 29 : 2 ** 32;
  readonly memory = reservingAddresses(
    () => new WebAssembly.Memory({ initial: FIRST_PAGES, maximum: this.mostBytes / PAGE_BYTES }),
  );
  private words = new Int32Array(0);
  private doubles = new Float64Array(0);
  private inboxAt = 0;
  private inboxWords = 0;
  private readonly literals = new Map<number, string>();

  constructor(private readonly newInbox: (words: number) => number) {}

  get sizeBytes(): number {
    return this.memory.buffer.byteLength;
  }

  /** Copies words into the inbox, and returns how many. */
  send(words: Int32Array, from: number, to: number): number {
    if (to - from > this.inboxWords) {
      this.inboxWords = Math.max(LEAST_INBOX_WORDS, 2 * (to - from));
      this.inboxAt = this.newInbox(this.inboxWords) >>> 2;
    }
    if (this.words.length === 0) this.words = new Int32Array(this.memory.buffer);
    copyWords(words, from, this.words, this.inboxAt, to - from);
    return to - from;
  }

  number(array: Handle<StaticArray<f64>>, index: number): number {
    if (this.doubles.length === 0) this.doubles = new Float64Array(this.memory.buffer);
    return this.doubles[(array >>> 3) + index];
  }

  numbers(array: Handle<StaticArray<f64>>, length: number): number[] {
    const numbers: number[] = [];
    for (let index = 0; index < length; index++) numbers.push(this.number(array, index));
    return numbers;
  }

  /** It lasts until the next call to the chip. */
  view(array: Handle<StaticArray<f64>>, length: number): Float64Array {
    return new Float64Array(this.memory.buffer, array >>> 0, length);
  }

  /** Of a literal, which never moves. AssemblyScript keeps its size in the word before it. */
  text(literal: Handle<string>): string {
    let text = this.literals.get(literal);
    if (text === undefined) {
      const bytes = Buffer.from(this.memory.buffer);
      text = bytes.toString('utf16le', literal, literal + bytes.readUInt32LE(literal - 4));
      this.literals.set(literal, text);
    }
    return text;
  }
}
