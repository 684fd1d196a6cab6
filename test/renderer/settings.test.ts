import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { assign } from '../../src-main/simulator/config/check';
import { mistakeIn, numberIn, settingText } from '../../src-renderer/dialogs/settings';

const SM_COUNT = { key: 'sm.count', description: '', type: 'integer', min: 1, max: 2048 } as const;

test('a size is written as people say it', () => {
  const written = [50 * 2 ** 20, 12.5 * 2 ** 20, 1536 * 2 ** 20, 100_000].map((n) => settingText('l2.sizeBytes', n));
  expect(written).toEqual(['50MiB', '12.5MiB', '1.5GiB', '100000']);
  expect(settingText('sm.registers', 65_536)).toBe('65536');
});

test('the dialog and the simulator both read back the size that was written', async () => {
  await fc.assert(
    fc.property(fc.integer({ min: 2 ** 14, max: 2 ** 15 }), fc.nat(16), (digits, shift) => {
      const bytes = digits * 2 ** shift;
      const text = settingText('l2.sizeBytes', bytes);
      const configuration = {};
      assign(configuration, 'l2.sizeBytes', text);
      expect([numberIn(text), configuration['l2.sizeBytes']]).toEqual([bytes, bytes]);
    }),
    { seed: 1 },
  );
});

test.each(['0', '4096', '1.5', '1,5', 'many', 'k'])('%s SMs are refused with the range', (text) => {
  expect(mistakeIn(SM_COUNT, text)).toBe('sm.count takes a whole number from 1 to 2,048.');
});
