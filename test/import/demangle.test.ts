import fc from 'fast-check';
import { expect, test } from 'vitest';
import { loadDemangler } from '../../src-main/import/demangle';

const demangle = await loadDemangler();

test.each([
  ['_Z6vecAddPdS_S_i', 'vecAdd(double*, double*, double*, int)'],
  ['_Z5scaleILi4EfEvPT0_', 'void scale<4, float>(float*)'],
  ['_Z_broken', '_Z_broken'],
  ['bfs_expand', 'bfs_expand'],
])('%s is shown as %s', (name, shown) => {
  expect(demangle(name)).toBe(shown);
});

test('no name stops it from demangling the next', () => {
  expect(demangle(`_Z1f${'P'.repeat(15_000)}i`)).toBeTypeOf('string');
  fc.assert(
    fc.property(fc.stringMatching(/^_Z[NIEPKS_T0-9a-i]{0,40}$/), (name) => demangle(name).length > 0),
    { seed: 1 },
  );
  expect(demangle('_Z4lastv')).toBe('last()');
});
