import { InputError } from '../../../src-shared/diagnostic';
import { joinAddress } from '../../trace/bits';

export const NEWLINE = 10;
export const SPACE = 32;
const MINUS = 45;
const DIGIT_ZERO = 48;
const LETTER_X = 120;

/** The value of each hexadecimal digit, and -1 for any other byte. */
export const HEX_VALUE = new Int8Array(256).map((_, byte) => {
  const value = parseInt(String.fromCharCode(byte), 16);
  return Number.isNaN(value) ? -1 : value;
});

/** Reads fields from whole lines of bytes. Nothing here passes a newline, so the buffer must end in one. */
export class ByteScanner {
  readonly view: DataView;
  at = 0;
  /** Bits 32 to 63 of the last `hex`. */
  high = 0;

  constructor(readonly bytes: Buffer) {
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  /** Moves to the next field, or to the newline, and returns the byte there. Tabs and carriage returns are spaces. */
  skipSpaces(): number {
    const { bytes } = this;
    let { at } = this;
    let byte = bytes[at];
    while (byte === SPACE || byte === 13 || byte === 9) byte = bytes[++at];
    this.at = at;
    return byte;
  }

  skipLine(): void {
    const { bytes } = this;
    let { at } = this;
    while (bytes[at] !== NEWLINE) at++;
    this.at = at + 1;
  }

  /** Moves past the next `byte` of this line. */
  skipPast(byte: number, what: string): void {
    while (this.bytes[this.at] !== byte) if (this.bytes[this.at++] === NEWLINE) this.fail(what, --this.at);
    this.at++;
  }

  /** A signed decimal; exact up to 15 digits. */
  decimal(what: string): number {
    const negative = this.skipSpaces() === MINUS;
    const { bytes } = this;
    const start = negative ? this.at + 1 : this.at;
    let at = start;
    let value = 0;
    for (let digit = bytes[at] - DIGIT_ZERO; digit >= 0 && digit <= 9; digit = bytes[++at] - DIGIT_ZERO)
      value = value * 10 + digit;
    if (at === start || bytes[at] > MINUS) this.fail(what, this.at);
    this.at = at;
    return negative ? 0 - value : value;
  }

  /** The low 32 bits of a hexadecimal number, with or without `0x`. */
  hex(what: string): number {
    this.skipSpaces();
    const { bytes } = this;
    const start = (bytes[this.at + 1] | 32) === LETTER_X ? this.at + 2 : this.at;
    let at = start;
    let low = 0;
    let high = 0;
    for (let digit = HEX_VALUE[bytes[at]]; digit >= 0; digit = HEX_VALUE[bytes[++at]]) {
      high = (high << 4) | (low >>> 28);
      low = (low << 4) | digit;
    }
    if (at === start || at > start + 16 || bytes[at] > SPACE) this.fail(what, this.at);
    this.at = at;
    this.high = high;
    return low;
  }

  /** A hexadecimal number that a double holds. */
  address(what: string): number {
    const low = this.hex(what);
    return joinAddress(low, this.high);
  }

  word(what: string): string {
    this.skipSpaces();
    const start = this.at;
    while (this.bytes[this.at] > SPACE) this.at++;
    if (this.at === start) this.fail(what, start);
    return this.bytes.toString('latin1', start, this.at);
  }

  /** The rest of the line, without moving. */
  peekLine(): string {
    return this.bytes.toString('utf8', this.at, this.bytes.indexOf(NEWLINE, this.at));
  }

  fail(what: string, at: number): never {
    this.at = at;
    const found = /^\S{0,40}/.exec(this.peekLine())?.[0];
    throw new InputError(`expected ${what}, found ${found ? JSON.stringify(found) : 'the end of the line'}`);
  }
}
