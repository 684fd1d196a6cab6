/** `wgmma`. Each of the four warps works out its own 16 rows, at once. */
import { type Port, readPredicate, wordsOf } from '../../machine/ports';
import type { Site } from '../../program/site';
import { bitsOf } from '../../syntax/types';
import { type InstructionTable, NOTHING, type Semantics } from '../table';
import { DescribedMatrix } from './described-matrix';
import { Fragment, shapeOf } from './fragment';
import { warpgroupProductOpcode } from './opcodes';
import { A, B, C, productOf } from './product';
import { joinWarp } from './tiles';

const WARP_ROWS = 16;

/** The operands after the first four, which not every type has. */
function optionsOf(site: Site, isAInRegisters: boolean): { scale: number; transposesA: boolean; transposesB: boolean } {
  const [scaleA = 1, scaleB = 1, ...flags] = site.operands.slice(4).map((_, at) => site.constantAt(4 + at));
  return { scale: scaleA * scaleB, transposesA: !isAInRegisters && flags[0] === 1, transposesB: flags.at(-1) === 1 };
}

const multiply: Semantics = (site) => {
  const whole = shapeOf(site);
  const shape = { ...whole, m: WARP_ROWS };
  const [dType, aType, bType] = site.types;
  if (!bType || bitsOf(aType) * shape.k !== 256) site.fail('its shape does not go with its types');
  const isAInRegisters = site.operand(1).kind === 'list';
  const { scale, transposesA, transposesB } = optionsOf(site, isAInRegisters);
  joinWarp(site);
  const descriptorAt = (position: number): [Port, Port] => wordsOf(site.source(site.operand(position), 'b64'));
  const a = isAInRegisters
    ? new Fragment(site, site.operand(1), 'source', 'a', shape, aType)
    : new DescribedMatrix(descriptorAt(1), aType, WARP_ROWS, shape.k, transposesA);
  const b = new DescribedMatrix(descriptorAt(2), bType, shape.n, shape.k, transposesB);
  const accumulates = site.source(site.operand(3), 'pred');
  const c = new Fragment(site, site.operand(0), 'source', 'accumulator', shape, dType);
  const d = new Fragment(site, site.operand(0), 'target', 'accumulator', shape, dType);
  const addProduct = productOf(site, shape, scale);
  site.usage.opcodes = [warpgroupProductOpcode(whole, aType, dType)];
  return (warp) => {
    a.read(warp, A, (warp.index % 4) * WARP_ROWS);
    b.read(warp, B, 0);
    if (readPredicate(warp, accumulates) & 1) c.read(warp, C);
    else C.fill(0, 0, WARP_ROWS * shape.n);
    addProduct();
    d.write(warp, C);
  };
};

export const WARPGROUP_MATRIX: InstructionTable = {
  'wgmma.mma_async.*': multiply,
  'wgmma.mma_async.sp.*': (site) => site.fail('sparse matrices are not supported'),
  'wgmma.{fence,commit_group,wait_group}.sync.aligned': () => NOTHING,
};
