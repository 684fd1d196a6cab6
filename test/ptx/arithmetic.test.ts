import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { arithmeticOf } from '../../src-main/ptx/numeric/arithmetic';
import { FORMATS } from '../../src-main/ptx/numeric/formats';
import { highProductSigned, highProductUnsigned } from '../../src-main/ptx/numeric/words';
import { executeBody } from './support';

const SEEDED = { seed: 7, numRuns: 2000 };

test('a fused multiply-add of doubles rounds once', async () => {
  const whole = fc.maxSafeInteger();
  const { fma } = arithmeticOf('f64', 'rn');
  await fc.assert(
    fc.property(whole, whole, whole, fc.nat(56), fc.constantFrom(1, 2 ** -490, 2 ** 450), (a, b, c, shift, scale) => {
      const exact = Number(BigInt(a) * BigInt(b) + (BigInt(c) << BigInt(shift)));
      expect(fma(a * scale, b * scale, c * 2 ** shift * scale * scale) + 0).toBe(exact * scale * scale);
    }),
    SEEDED,
  );
});

test('a fused multiply-add of singles is not misled by a double that lands halfway', () => {
  const [a, b, c] = [1 + 2 ** -12, 1 + 2 ** -12, 2 ** -80];
  expect(Math.fround(a * b + c)).toBe(1 + 2 ** -11);
  expect(Math.fround(arithmeticOf('f32', 'rn').fma(a, b, c))).toBe(1 + 2 ** -11 + 2 ** -23);
});

test('an approximate quotient is 0 where the divisor is above 2^126, as on the card', async () => {
  const { values } =
    await executeBody(`div.approx.f32 %f1, 0f7E800000, 0fFF000000; div.approx.ftz.f32 %f2, 0f7F000000, 0f7E800000;
    st.global.v2.f32 [%rd0], {%f1, %f2};`);
  expect(values('data', Float32Array).slice(0, 2)).toEqual([-0, 2]);
});

test('rounding to f32 is that of the processor', async () => {
  await fc.assert(
    fc.property(fc.double({ min: -1e39, max: 1e39 }), (value) =>
      Object.is(FORMATS.f32.round(value, 'rn'), Math.fround(value)),
    ),
    SEEDED,
  );
});

test.each(['f16', 'bf16', 'e4m3', 'e5m2'])('every %s survives decoding and encoding', (name) => {
  const { values } = FORMATS[name];
  expect(
    [...values.keys()].filter((bits) => !Number.isNaN(values[bits]) && FORMATS[name].encode(values[bits]) !== bits),
  ).toEqual([]);
});

test('high halves of products', async () => {
  await fc.assert(
    fc.property(fc.integer(), fc.integer(), (a, b) => {
      expect(highProductSigned(a, b)).toBe(Number((BigInt(a) * BigInt(b)) >> 32n));
      expect(highProductUnsigned(a, b) >>> 0).toBe(Number((BigInt(a >>> 0) * BigInt(b >>> 0)) >> 32n));
    }),
    SEEDED,
  );
});
