/** The 32 addresses of a mem_trace record. There is no mask: a lane whose address is 0 is inactive. */

const LANES = 32;
/** `0x`, 16 digits and a space. */
const FIELD_BYTES = 19;
export const ADDRESSES_BYTES = LANES * FIELD_BYTES - 1;

const X = 'x'.charCodeAt(0);
const FIELD = /(?:^|,)0x([\da-f]{16})$/i;

/** The value of two hex digits, by their little-endian 16 bits; -1 for other bytes. */
const DIGIT_PAIRS = new Int16Array(1 << 16).fill(-1);
for (let value = 0; value < 256; value++)
  DIGIT_PAIRS[Buffer.from(value.toString(16).padStart(2, '0')).readUint16LE()] = value;

/** Negative unless the four bytes are hex digits. */
function fourDigits(word: number): number {
  return (DIGIT_PAIRS[word & 0xffff] << 8) | DIGIT_PAIRS[word >>> 16];
}

export class LaneAddresses {
  readonly low = new Int32Array(LANES);
  readonly high = new Int32Array(LANES);
  mask = 0;

  /** Reads the stock tool's fixed columns. False if they hold anything else. */
  readColumns(bytes: DataView, start: number): boolean {
    const { low, high } = this;
    let mask = 0;
    let invalid = 0;
    for (let lane = 0, at = start; lane < LANES; lane++, at += FIELD_BYTES) {
      const a = fourDigits(bytes.getInt32(at + 2, true));
      const b = fourDigits(bytes.getInt32(at + 6, true));
      const c = fourDigits(bytes.getInt32(at + 10, true));
      const d = fourDigits(bytes.getInt32(at + 14, true));
      invalid |= a | b | c | d | -(bytes.getUint8(at + 1) ^ X);
      high[lane] = (a << 16) | b;
      low[lane] = (c << 16) | d;
      if ((a | b | c | d) !== 0) mask |= 1 << lane;
    }
    this.mask = mask;
    return invalid >= 0;
  }

  /** Reads a record that other output has shifted, or one whose tool prints `thread,data,address` for each lane. */
  readText(text: string): boolean {
    const addresses = text.split(/\s+/, 8 * LANES).flatMap((field) => FIELD.exec(field)?.[1] ?? []);
    if (addresses.length !== LANES) return false;
    this.mask = 0;
    addresses.forEach((digits, lane) => {
      this.high[lane] = parseInt(digits.slice(0, 8), 16);
      this.low[lane] = parseInt(digits.slice(8), 16);
      if (this.high[lane] | this.low[lane]) this.mask |= 1 << lane;
    });
    return true;
  }
}
