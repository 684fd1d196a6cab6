/**
 * A product and a sum that have no rounding mode may be contracted into one `fma`, and the card's compiler does so
 * where nothing else needs the product. That changes the last bits of results, so it is done here, before execution.
 */
import { type Instruction, itemsOf, type Operand, type Register } from '../syntax/tree';

const PRODUCT = /^mul(\.ftz)?\.(f32|f64|b?f16(x2)?)$/;
const SUM = /^(add|sub)(\.ftz)?\.(f32|f64|b?f16(x2)?)$/;
/** Correctly rounded quotients and roots branch to a slow path. */
const ENDS_BLOCK = /^(bra|brx|call|ret|exit|(div|rcp|sqrt)\.r|rsqrt\.approx\.f64)/;

function registersOf(operands: Operand[]): Register[] {
  return operands.flatMap(itemsOf).flatMap((operand) => (operand.kind === 'register' ? [operand.register] : []));
}

function negated(operand: Operand): Operand {
  if (operand.kind === 'register') return { ...operand, negated: !operand.negated };
  if (operand.kind === 'integer') return { kind: 'float', value: -Number(operand.value) };
  return operand.kind === 'float' ? { kind: 'float', value: -operand.value } : operand;
}

function contracted(sum: Instruction, product: Instruction, side: number): Instruction {
  const [, a, b] = product.operands;
  const other = sum.operands[3 - side];
  const subtracts = sum.name === 'sub';
  const sources = [subtracts && side === 2 ? negated(a) : a, b, subtracts && side === 1 ? negated(other) : other];
  const modifiers = ['rn', ...sum.modifiers];
  const text = `${product.text}; ${sum.text}`;
  return {
    ...sum,
    name: 'fma',
    modifiers,
    opcode: `fma.${modifiers.join('.')}`,
    operands: [sum.operands[0], ...sources],
    text,
  };
}

/** The number of each instruction's basic block. */
function blocksOf(instructions: Instruction[]): number[] {
  const starts = new Set(
    instructions.flatMap(({ operands }) => operands.map((item) => item.kind === 'name' && item.label?.index)),
  );
  let block = 0;
  return instructions.map((_, index) =>
    starts.has(index) || ENDS_BLOCK.test(instructions[index - 1]?.opcode) ? ++block : block,
  );
}

/** The results that are written once, by a product, and used by sums of the same block alone. */
function contractibleProducts(instructions: Instruction[]): Map<Register, number> {
  const blocks = blocksOf(instructions);
  const products = new Map<Register, number>();
  const seen = new Set<Register>();
  instructions.forEach(({ opcode, operands, guard }, index) => {
    for (const source of registersOf(operands.slice(1))) {
      if (!SUM.test(opcode) || blocks[products.get(source) ?? index] !== blocks[index]) products.delete(source);
      seen.add(source);
    }
    for (const result of registersOf(operands.slice(0, 1))) {
      if (PRODUCT.test(opcode) && !guard && operands.length === 3 && !seen.has(result)) products.set(result, index);
      else products.delete(result);
      seen.add(result);
    }
  });
  return products;
}

/** Products stay where they are, and the lowering leaves out those that are no longer used. */
export function contract(instructions: Instruction[]): Instruction[] {
  const products = contractibleProducts(instructions);
  const changedAt = new Map<Register, number>();
  function productOf(operand: Operand, sum: Instruction): Instruction | undefined {
    const at = operand.kind === 'register' ? products.get(operand.register) : undefined;
    if (at === undefined || instructions[at].modifiers.join() !== sum.modifiers.join()) return undefined;
    const factors = registersOf(instructions[at].operands.slice(1));
    return factors.every((factor) => (changedAt.get(factor) ?? -1) < at) ? instructions[at] : undefined;
  }
  return instructions.map((instruction, index) => {
    const { opcode, operands } = instruction;
    const isSum = SUM.test(opcode) && operands.length === 3;
    const [first, second] = isSum ? operands.slice(1).map((operand) => productOf(operand, instruction)) : [];
    for (const result of registersOf(operands.slice(0, 1))) changedAt.set(result, index);
    return first ? contracted(instruction, first, 1) : second ? contracted(instruction, second, 2) : instruction;
  });
}
