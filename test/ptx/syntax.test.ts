import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parsePtx } from '../../src-main/ptx/syntax/parse';
import { executeBody, executeFiles, kernelText } from './support';

test('constants, scopes, vectors and comments', async () => {
  const before = '.global .s32 table[2][3] = {{010}, {0b11, -(1 << 4) + 2 * 3}};';
  const { values } = await executeBody(
    `.reg .v2 .b32 pair; /* a
    comment */ ld.global.v2.b32 pair, [table + 4 * 2]; ld.global.b32 %r1, [table[4]]; ld.global.b32 %r2, [table];
    { .reg .b32 %r1; mov.b32 %r1, 99; bra A; mov.b32 %r2, %r1; A: } { bra A; trap; A: }
    st.global.v4.b32 [%rd0], {pair.y, %r1, %r2, 0f3F800000}; st.global.f32 [%rd0+16], -1.5e0;`,
    { before },
  );
  expect(values('data').slice(0, 5)).toEqual([3, -10, 8, 0x3f800000, 0xbfc00000 | 0]);
});

test('PTX 1.4, with 32-bit addresses and register parameters', async () => {
  const ptx = `.version 1.4\n.target sm_13, map_f64_to_f32\n.file 1 "<command-line>"
    .func (.reg .u32 %out) triple (.reg .u32 %in) { mul24.lo.u32 %out, %in, 3; ret; }
    .entry k (.param .u32 data) { .reg .u16 %rh; .reg .u32 %r<4>;
    .loc 1 5 0
    mov.u16 %rh, %tid.x; cvt.u32.u16 %r0, %rh; call.uni (%r1), triple, (%r0);
    ld.param.u32 %r2, [data]; mad.wide.u16 %r3, %rh, 4, %r2; st.global.u32 [%r3+0], %r1; exit; }`;
  const launch =
    'ptx: k.ptx\nbuffers: [{ name: data, type: i32, count: 3 }]\nlaunches: [{ kernel: k, grid: 1, block: 3, args: [{ buffer: data }] }]';
  expect((await executeFiles({ 'k.ptx': ptx, 'launch.yaml': launch })).values('data')).toEqual([0, 3, 6]);
});

test.each([
  ['add.s32 %r1, %r1, 1\nret;', 'k.ptx:7: expected ";", but found "ret"'],
  ['@%r1 ret;', 'k.ptx:6: expected a predicate'],
  ['mov.b32 %r1, 0f123;', 'k.ptx:6: expected a number'],
  ['{'.repeat(100_000), 'k.ptx:6: nested more than 200 levels'],
  ['{', 'the file ends'],
])('a syntax error has its line (%#)', (body, message) => {
  expect(() => parsePtx(kernelText(body), 'k.ptx')).toThrow(message);
});

test('damaged PTX runs, is diagnosed or is refused, and never crashes', async () => {
  const body = `.shared .align 8 .b8 s[256]; .local .b32 l[4]; mov.u32 %r5, 3; A: ld.global.v2.f32 {%f1, %f2}, [%rd0+8];
    mul.f32 %f3, %f1, 0f40000000; add.f32 %f3, %f3, %f2; cvt.rzi.s32.f32 %r1, %f3; shfl.sync.bfly.b32 %r2|%p2, %r1, 1, 31, -1;
    atom.shared.add.u32 %r3, [s+4], %r2; st.local.u32 [l], %r3; bar.sync 0; mov.b64 %rd2, {%r1, %r2}; call (%r4), f, (%r3);
    cp.async.ca.shared.global [s], [%rd0], 8; selp.b32 %r4, %r4, 1, %p2; sub.s32 %r5, %r5, 1; setp.gt.s32 %p1, %r5, 0; @%p1 bra A;`;
  const tokens = body.match(/[\w%.]+|\S/g);
  const position = fc.nat(tokens.length - 1);
  const before = '.func (.reg .b32 r) f(.reg .b32 a) { mov.b32 r, a; ret; }';
  await fc.assert(
    fc.asyncProperty(position, position, fc.nat(3), async (at, from, cut) => {
      const damaged = tokens.toSpliced(at, cut, ...(cut === 2 ? [] : [tokens[from]])).join(' ');
      const outcome = await executeBody(damaged, { before, file: { instructionLimit: 1000 } }).catch((error) => error);
      if (!outcome.run) expect(outcome.stack).toMatch(/^InputError/);
    }),
    { seed: 7, numRuns: 250 },
  );
});
