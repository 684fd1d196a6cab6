/** Matrix elements as they are packed into words. */
import { LANES } from '../../machine/lanes';
import type { Port } from '../../machine/ports';
import { formatOf, FORMATS } from '../../numeric/formats';
import { bitsOf, isSigned } from '../../syntax/types';

/** The tensor cores ignore the low bits of a tf32 operand. */
const TF32_BITS = ~0x1fff;
const WORD = new Int32Array(1);
const SINGLE = new Float32Array(WORD.buffer);

/** Writes the elements of each word `words[sources[i]]` into `into`, from `positions[i]` on and `step` apart. */
export type Unpacker = (
  words: Int32Array,
  sources: Int32Array,
  into: Float64Array,
  positions: Int32Array,
  step: number,
) => void;

export function unpackerOf(type: string): Unpacker {
  const bits = bitsOf(type);
  if (type === 'f32' || type === 'tf32') {
    const kept = type === 'tf32' ? TF32_BITS : -1;
    return (words, sources, into, positions) => {
      for (let at = 0; at < sources.length; at++) {
        WORD[0] = words[sources[at]] & kept;
        into[positions[at]] = SINGLE[0];
      }
    };
  }
  const values = formatOf(type)?.values;
  if (values && bits === 16) {
    return (words, sources, into, positions, step) => {
      for (let at = 0; at < sources.length; at++) {
        const word = words[sources[at]];
        into[positions[at]] = values[word & 0xffff];
        into[positions[at] + step] = values[word >>> 16];
      }
    };
  }
  const signed = isSigned(type);
  return (words, sources, into, positions, step) => {
    for (let at = 0; at < sources.length; at++) {
      const word = words[sources[at]];
      for (let left = 32 - bits, place = positions[at]; left >= 0; left -= bits, place += step) {
        const field = signed ? (word << left) >> (32 - bits) : (word << left) >>> (32 - bits);
        into[place] = values ? values[field] : field;
      }
    }
  };
}

export function packHalves(low: number, high: number): number {
  return FORMATS.f16.encode(low) | (FORMATS.f16.encode(high) << 16);
}

/** For each port and then each lane, its word of the register file. */
export function wordsOfLanes(ports: Port[]): Int32Array {
  return Int32Array.from({ length: ports.length * LANES }, (_, at) => {
    const { offset, stride } = ports[Math.floor(at / LANES)];
    return (offset + (at % LANES) * stride) >> 2;
  });
}
