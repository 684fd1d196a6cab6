/** Random code on random small GPUs, for property tests. */
import * as fc from 'fast-check';
import { listGpus } from '../../src-main/simulator/config/presets';
import { BASE, kernel } from './kernels';

/** The random code uses instructions that older GPUs lack. */
const GRANTED = { 'tensor.warpgroup': true, 'copy.async': true, 'copy.bulk': true };

const PLAIN_OPCODES =
  'FFMA IADD3 IMAD.WIDE DFMA MUFU.EX2 HMMA.16816.F32 HFMA2 S2R LDC ULDC ISETP.NE BRA BSYNC SHFL.UP NOSUCH TEX'
    .concat(
      ' BAR.SYNC BAR.ARV MEMBAR.SC.GPU LDGDEPBAR DEPBAR.LE HGMMA.64x64x16.F32 WARPGROUP.DEPBAR.LE UTMALDG.2D NANOSLEEP',
    )
    .split(' ');
const MEMORY_OPCODES =
  'LDG.E LDG.E.128 LDG.E.STRONG.GPU LDL.128 ATOMG.ADD LDGSTS.E STG.E LDS STS.64 LDSM.16.M88.4 ATOMS.ADD SYNCS.PHASECHK'.split(
    ' ',
  );

const instruction = fc.record({
  opcode: fc.oneof(fc.constantFrom(...PLAIN_OPCODES), fc.constantFrom(...MEMORY_OPCODES)),
  registers: fc.array(fc.nat(7), { minLength: 2, maxLength: 2 }),
  mask: fc.oneof(fc.constant(-1), fc.constant(0), fc.integer()),
  offset: fc.nat(1000),
  stride: fc.constantFrom(0, 16, 48, 128, 4096, -256),
  /** Lanes out of order, and addresses whose low word has its top bit set. */
  shuffle: fc.constantFrom(0, 0, 5, 31),
  zone: fc.constantFrom(0, 0xf000_0000),
  /** Warps whose number has one of these bits skip it, so barriers may never complete. */
  skippedBy: fc.constantFrom(0, 0, 0, 1, 2),
});

export const launch = fc.record({
  code: fc.array(instruction, { minLength: 1, maxLength: 40, size: 'max' }),
  blocks: fc.integer({ min: 1, max: 9 }),
  warps: fc.integer({ min: 1, max: 9 }),
  gpu: fc
    .record({
      preset: fc.constantFrom(...listGpus().map(({ configuration }) => ({ ...configuration, ...GRANTED }))),
      'sm.count': fc.integer({ min: 1, max: 3 }),
      'sm.maxBlocks': fc.integer({ min: 1, max: 3 }),
      'sm.scheduler': fc.constantFrom('gty', 'gto', 'lrr'),
      'l2.replacement': fc.constantFrom('lru', 'fifo', 'random'),
      'l2.sizeBytes': fc.constantFrom(16384, 1 << 20),
    })
    .map(({ preset, ...changes }) => ({ ...preset, ...changes })),
});

export function kernelOf({ code, blocks, warps }) {
  return kernel(
    (run, warp, block) => {
      for (const [i, { opcode, registers, mask, offset, stride, shuffle, zone, skippedBy }] of code.entries()) {
        const at = MEMORY_OPCODES.includes(opcode)
          ? (lane) => BASE + zone + 16 * (offset + block) + (lane ^ shuffle) * stride
          : undefined;
        if ((warp & skippedBy) === 0)
          run(`${opcode} R${4 * registers[0]} <- R${4 * registers[1]}`, { pc: 16 * i, mask, at });
      }
      run('EXIT', { pc: 16 * code.length });
    },
    { blocks, warps },
  );
}
