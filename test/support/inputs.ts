/** Small inputs for tests that drive the whole product. */

/** A SASS trace in which each one-warp block loads, adds and stores. It has 4 warp instructions a block. */
export function copyTrace(blocks: number, name = 'copy'): string {
  const header = [
    `-kernel name = ${name}`,
    '-kernel id = 1',
    `-grid dim = (${blocks},1,1)`,
    '-block dim = (32,1,1)',
    '-shmem = 0',
    '-nregs = 8',
    '-binary version = 90',
    '-cuda stream id = 0',
    '-accelsim tracer version = 5',
    '-enable lineinfo = 0',
  ];
  const block = (at: number) => [
    '#BEGIN_TB',
    `thread block = ${at},0,0`,
    'warp = 0',
    'insts = 4',
    `0000 ffffffff 1 R1 LDG.E 1 R2 4 1 0x${(0x7f0000000000 + at * 128).toString(16)} 4 0`,
    '0010 ffffffff 1 R1 FADD 2 R1 R1 0 0',
    `0020 ffffffff 0 STG.E 2 R4 R1 4 1 0x${(0x7f0010000000 + at * 128).toString(16)} 4 0`,
    '0030 ffffffff 0 EXIT 0 0 0',
    '#END_TB',
  ];
  return [header, ...Array.from({ length: blocks }, (_, at) => block(at))].flat().join('\n') + '\n';
}

/** What NVBit's instr_count prints for one launch. */
export function countLine(launch: number, instructions: number): string {
  return `kernel ${launch} - add - #thread-blocks 4,  kernel instructions ${instructions}, total instructions ${(launch + 1) * instructions}`;
}

export const ACCELERATOR = `
architecture:
  version: 0.3
  subtree:
  - name: system
    local:
    - { name: DRAM, class: DRAM, attributes: { width: 64, datawidth: 8, block_size: 8 } }
    - { name: Buffer, class: SRAM, attributes: { depth: 256, width: 8, datawidth: 8 } }
    - { name: MAC, class: intmac, attributes: { datawidth: 8 } }
`;

export function matrixProduct(size: number): string {
  return `
problem:
  shape:
    name: GEMM
    dimensions: [M, N, K]
    data_spaces:
    - { name: A, projection: [[[M]], [[K]]] }
    - { name: B, projection: [[[K]], [[N]]] }
    - { name: Z, projection: [[[M]], [[N]]], read_write: true }
  instance: { M: ${size}, N: ${size}, K: ${size} }
`;
}

export const DOUBLING_PTX = `
.version 8.0
.target sm_90
.address_size 64
.visible .entry twice(.param .u64 data) {
  .reg .b32 %r<3>;
  .reg .b64 %rd<4>;
  ld.param.u64 %rd1, [data];
  mov.u32 %r1, %tid.x;
  mul.wide.u32 %rd2, %r1, 4;
  add.s64 %rd3, %rd1, %rd2;
  add.s32 %r2, %r1, %r1;
  st.global.u32 [%rd3], %r2;
  ret;
}
`;
