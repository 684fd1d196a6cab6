/** A kernel that applies each of many opcodes to awkward and to random operands, for comparison with a card. */
import { crc32 } from 'node:zlib';
import { expandChoices } from '../../src-main/ptx/isa/opcode-table';
import { bytesOf } from '../../src-main/ptx/syntax/types';

const [INT, FLOAT, HALF] = ['{s,u}{16,32,64}', '{f32,f64}', '{f16,f16x2,bf16,bf16x2}'];
const [ROUND, WHOLE] = ['{rn,rz,rm,rp}', '{rni,rzi,rmi,rpi}'];

/** Opcodes, and the types of the result and the sources. T is the last type, D the first, W twice T, and n a small count. */
// prettier-ignore
const PROBES = [
  [`{add,sub,min,max,mul.lo,mul.hi,div,rem}.${INT}`, 'T T T'], [`{mad.lo,mad.hi,sad}.${INT}`, 'T T T T'],
  ['{add.sat,sub.sat,min.relu,max.relu}.s32', 'T T T'], ['{add,min,max}.{s,u}16x2', 'T T T'], ['mad.hi.sat.s32', 'T T T T'],
  ['mul.wide.{s,u}{16,32}', 'W T T'], ['mad.wide.{s,u}{16,32}', 'W T T W'], ['{abs,neg}.s{16,32,64}', 'T T'],
  ['mul24.{lo,hi}.{s,u}32', 'T T T'], ['mad24.{lo,hi}.{s,u}32', 'T T T T'],
  ['{dp4a,dp2a.lo,dp2a.hi}.{s,u}32.{s,u}32', 'T T T T'],
  ['{and,or,xor}.b{16,32,64}', 'T T T'], ['{not,cnot}.b{16,32,64}', 'T T'], ['lop3.b32', 'T T T T 0xb4'],
  ['{shl.b,shr.u,shr.s}{16,32,64}', 'T T n'], ['shf.{l,r}.{wrap,clamp}.b32', 'T T T n'],
  ['{popc,clz}.b{32,64}', 'b32 T'], ['brev.b{32,64}', 'T T'], ['bfind{,.shiftamt}.{s,u}{32,64}', 'b32 T'],
  ['bfe.{s,u}{32,64}', 'T T n n'], ['bfi.b{32,64}', 'T T T n n'], ['szext.{wrap,clamp}.{s,u}32', 'T T n'],
  ['bmsk.{wrap,clamp}.b32', 'T n n'], ['prmt.b32{,.f4e,.b4e,.rc8,.ecl,.ecr,.rc16}', 'T T T T'], ['fns.b32', 'T T 9 -3'],
  ['{vadd,vsub,vavrg,vabsdiff,vmin}{2,4}.{u32.u32.u32,s32.s32.u32}{.sat,.add}', 'T T T T'], ['vset4.s32.u32.lt', 'T T T T'],
  [`{add,sub,mul,div}.${ROUND}.${FLOAT}`, 'T T T'], [`fma.${ROUND}.${FLOAT}`, 'T T T T'], [`{rcp,sqrt}.${ROUND}.${FLOAT}`, 'T T'],
  ['{add,mul}.rn{.ftz,.sat}.{f32,f16}', 'T T T'], ['div.rn.ftz.f32', 'T T T'], ['fma.rn{.ftz,.sat}.f32', 'T T T T'],
  [`{add,sub,mul}.rn.${HALF}`, 'T T T'], [`fma.rn{,.relu}.${HALF}`, 'T T T T'], [`{min,max}{,.NaN}.${HALF}`, 'T T T'],
  [`{abs,neg}.{f32,f64,f16x2,bf16}`, 'T T'], [`{min,max,copysign}.${FLOAT}`, 'T T T'], ['{min,max}{.NaN,.ftz,.xorsign.abs}.f32', 'T T T'],
  [`testp.{finite,infinite,number,notanumber,normal,subnormal}.${FLOAT}`, 'pred T'],
  [`setp.{eq,ne,lt,le,gt,ge}.{s16,u32,s32,u64,s64,f32,f64,f16}`, 'pred T T'], ['setp.{equ,neu,ltu,leu,gtu,geu,num,nan,lt.ftz}.f32', 'pred T T'],
  ['setp.lt.{and,or,xor}.s32', 'pred T T pred'], ['set.le.{u32,f32}.{s32,f64}', 'D T T'], ['set.gt.{u32,f16x2}.f16x2', 'D T T'],
  ['selp.{b16,f32,b64}', 'T T T pred'], ['slct.{b32,b64}.{s32,f32}', 'D D D T'],
  [`cvt.{s8,u8,s16,u32,s64}.{s8,u16,s32,u64}`, 'D T'], ['cvt.sat.{s8,u8,s16,u16,u32,u64}.{s32,s64}', 'D T'], ['cvt.sat.{s32,s64}.u64', 'D T'],
  [`cvt.${WHOLE}.{s32,u32,s64,u64}.${FLOAT}`, 'D T'], ['cvt.rzi.{s8,u8,s16,u16}.{f32,f64}', 'D T'], ['cvt.rni.{s32,u64}.{f16,bf16}', 'D T'],
  [`cvt.${WHOLE}.{f32.f32,f64.f64,f16.f16}`, 'D T'], [`cvt.${ROUND}.{f16,f32,f64}.{s32,u32,s64,u64}`, 'D T'],
  [`cvt.${ROUND}.{f32.f64,f16.f32,f16.f64,bf16.f32}`, 'D T'], ['cvt.{f64.f32,f32.f16,f32.bf16,f64.f16,sat.f32.f32,ftz.f32.f32,ftz.f64.f32}', 'D T'],
  ['cvt.{rna,rn,rz}.tf32.f32', 'D T'], ['cvt.rn{,.relu,.satfinite}.{f16x2,bf16x2}.f32', 'D T T'],
  ['cvt.rn.satfinite.{e4m3x2,e5m2x2}.f32', 'D T T'], ['cvt.rn.satfinite.e4m3x2.f16x2', 'D T'], ['cvt.rn.f16x2.{e4m3x2,e5m2x2}', 'D T'],
  ['cvt.pack.sat.{u16,s16}.s32', 'b32 T T'], ['cvt.pack.sat.{u8,s4}.s32.b32', 'b32 T T T'],
];

export const OPCODES = PROBES.flatMap(([pattern, signature]) =>
  expandChoices(pattern).map((opcode) => ({ opcode, signature })),
);
const THREADS = 512;

const bitsOfAll = (View, values) => {
  const bytes = Buffer.from(View.from(values).buffer);
  return values.map((_, at) =>
    View === Float64Array ? bytes.readBigUInt64LE(8 * at) : BigInt(bytes.readUInt32LE(4 * at)),
  );
};
const reals = (tiny, least, most) => [
  0,
  -0,
  1,
  -1,
  0.5,
  2.5,
  -3.5,
  1 / 3,
  65520,
  2 ** 31,
  -(2 ** 63),
  tiny,
  -least,
  most,
  Infinity,
  NaN,
];
const pairs = (halves) => halves.map((half, at) => BigInt(half + 0x10000 * halves[(at * 5 + 3) % 16]));

/** Sixteen awkward values of each kind of operand, and the bits that a random one keeps and has set. */
// prettier-ignore
const KINDS = {
  integer: [[0n, 1n, 2n, -1n, -2n, 7n, 127n, -128n, 0x7fffn, -0x8000n, 0x7fffffffn, -0x80000000n, 0xffffffffn, 1n << 32n, (1n << 63n) - 1n, -(1n << 63n)], -1n, 0n],
  n: [[0n, 1n, 3n, 8n, 15n, 16n, 17n, 24n, 31n, 32n, 33n, 47n, 63n, 64n, 65n, 200n], 63n, 0n],
  f32: [bitsOfAll(Float32Array, reals(1e-42, 2 ** -126, 3.4028234e38)), 0x87ffffffn, 0x40000000n],
  f64: [bitsOfAll(Float64Array, reals(1e-320, 2 ** -1022, Number.MAX_VALUE)), 0x80ffffffffffffffn, 0x4000000000000000n],
  f16: [pairs([0, 0x8000, 0x3c00, 0xbc00, 0x3800, 0x4100, 0xc300, 0x3555, 0x7bff, 0xfbff, 1, 0x83ff, 0x400, 0x7c00, 0xfc00, 0x7fff]), 0xdfffdfffn, 0n],
  bf16: [pairs([0, 0x8000, 0x3f80, 0xbf80, 0x3f00, 0x4020, 0xc060, 0x3eab, 0x7f7f, 0xff7f, 1, 0x807f, 0x80, 0x7f80, 0xff80, 0x7fff]), 0x83ff83ffn, 0x40004000n],
};
const KIND_NAMES = Object.keys(KINDS);
const SOURCES = 4;

/** By kind, source and thread. The first 256 threads have every pair of awkward values. */
function operandBytes() {
  let state = 88172645463325252n;
  const random = () =>
    (state = BigInt.asUintN(64, state * 6364136223846793005n + 1442695040888963407n)) ^ (state >> 29n);
  const values = Object.values(KINDS).flatMap(([awkward, kept, set]) =>
    Array.from({ length: SOURCES * THREADS }, (_, at) => {
      const [source, thread] = [Math.floor(at / THREADS), at % THREADS];
      const picks = [thread, thread >> 4, thread * 7 + (thread >> 4), thread * 3 + (thread >> 4) * 5];
      return thread < 256 ? awkward[picks[source] % 16] : (random() & kept) | set;
    }),
  );
  return Buffer.from(BigInt64Array.from(values).buffer);
}

function typesOf({ opcode, signature }) {
  const types = opcode.split('.').filter((word) => bytesOf(word) > 0);
  const named = { T: types.at(-1), D: types[0], W: `b${16 * bytesOf(types.at(-1))}` };
  return signature.split(' ').map((name) => named[name] ?? name);
}

function probe(row, position) {
  const [result, ...sources] = typesOf(row);
  const bitsOf = (type) => Math.max(8 * bytesOf(type === 'n' || type === 'pred' ? 'b32' : type), 16);
  const lines = [];
  const operands = sources.map((type, at) => {
    if (/^-?\d/.test(type)) return type;
    const kind = Math.max(KIND_NAMES.indexOf(type.replace('x2', '')), 0);
    const register = `%v${bitsOf(type)}_${at + 1}`;
    lines.push(`ld.global.b${bitsOf(type)} ${register}, [%in+${8 * THREADS * (SOURCES * kind + at)}];`);
    if (type === 'pred') lines.push(`setp.lt.s32 %q, ${register}, 0;`);
    return type === 'pred' ? '%q' : register;
  });
  const register = `%v${bitsOf(result)}_0`;
  lines.push(`${row.opcode} ${[result === 'pred' ? '%p' : register, ...operands].join(', ')};`);
  if (result === 'pred') lines.push(`selp.b32 ${register}, 1, 0, %p;`);
  lines.push(`st.global.b${bitsOf(result)} [%out+${8 * THREADS * position}], ${register};`);
  return lines.join('\n');
}

/** The files of the launch, by name. */
export function probeFiles() {
  const operands = operandBytes();
  const ptx = `.version 8.3\n.target sm_90\n.address_size 64
    .visible .entry probe(.param .u64 operands, .param .u64 results) {
    .reg .pred %p, %q; .reg .b16 %v16_<5>; .reg .b32 %v32_<5>, %t; .reg .b64 %v64_<5>, %in, %out;
    mov.u32 %t, %tid.x; ld.param.u64 %in, [operands]; ld.param.u64 %out, [results];
    mad.wide.u32 %in, %t, 8, %in; mad.wide.u32 %out, %t, 8, %out;
    ${OPCODES.map(probe).join('\n')}
    ret; }`;
  const launch = {
    ptx: 'probe.ptx',
    buffers: [
      { name: 'operands', type: 'u8', count: operands.length, init: { kind: 'file', path: 'operands.bin' } },
      { name: 'results', type: 'u64', count: OPCODES.length * THREADS },
    ],
    launches: [{ kernel: 'probe', grid: 1, block: THREADS, args: [{ buffer: 'operands' }, { buffer: 'results' }] }],
  };
  return { 'probe.ptx': ptx, 'operands.bin': operands, 'probe.json': JSON.stringify(launch) };
}

/** The bits above which a value is a NaN, and the width of one, for results whose NaNs have no fixed bits. */
const NANS = {
  f64: [0x7ffn << 52n, 64],
  f32: [0xffn << 23n, 32],
  tf32: [0xffn << 23n, 32],
  f16: [0x7c00n, 16],
  bf16: [0x7f80n, 16],
};

/** Each opcode's results, with every NaN made alike. */
export function resultsByOpcode(bytes) {
  return Object.fromEntries(
    OPCODES.map((row, position) => {
      const [infinity, width] = NANS[typesOf(row)[0].replace('x2', '')] ?? [];
      const results = BigUint64Array.from({ length: THREADS }, (_, thread) => {
        let value = bytes.readBigUInt64LE(8 * (position * THREADS + thread));
        for (let shift = 0; shift < 64 && width; shift += width)
          if (BigInt.asUintN(width - 1, value >> BigInt(shift)) > infinity)
            value |= BigInt.asUintN(width, -1n) << BigInt(shift);
        return value;
      });
      return [row.opcode, results];
    }),
  );
}

export function checksumsOf(bytes) {
  return Object.fromEntries(
    Object.entries(resultsByOpcode(bytes)).map(([opcode, results]) => [opcode, crc32(results)]),
  );
}
