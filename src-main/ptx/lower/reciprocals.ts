/** A 32-bit division is a product with the divisor's reciprocal, which is worked out once, where the divisor is made. */
import type { Value } from '../program/model';
import { countBy, opcodeOf, type Operation, type Temporaries } from './operation';
import { QUOTIENT_32, RECIPROCAL_32, SIGNED_QUOTIENT_32 } from './recipes';

function divisorOf(operation: Operation): Value | undefined {
  const isDivision = /^(div|rem)\.[su](16|32)$/.test(opcodeOf(operation));
  return isDivision && operation.step.instruction.operands[2].kind === 'register' ? operation.reads.at(-1) : undefined;
}

export function shareReciprocals(blocks: Operation[][], temporaries: Temporaries): Operation[][] {
  const all = blocks.flat();
  const definitions = countBy(all.flatMap(({ writes }) => writes));
  const reciprocals = new Map<Value, Operation>();
  for (const division of all) {
    const divisor = divisorOf(division);
    if (divisor === undefined || definitions.get(divisor) !== 1) continue;
    const isSigned = opcodeOf(division).includes('.s');
    const reciprocal = reciprocals.get(divisor) ?? {
      ...division,
      reads: [divisor],
      writes: [temporaries.like(1)],
      absorbed: [],
      recipe: isSigned ? `IABS ${RECIPROCAL_32}` : RECIPROCAL_32,
    };
    reciprocals.set(divisor, reciprocal);
    division.reads = [...division.reads, ...reciprocal.writes];
    division.recipe = isSigned ? SIGNED_QUOTIENT_32 : QUOTIENT_32;
  }
  return blocks.map((block) =>
    block.flatMap((operation) => {
      const { maskIndex, guard, writes } = operation;
      const made = writes.flatMap((value) => reciprocals.get(value) ?? []);
      return [operation, ...made.map((reciprocal) => ({ ...reciprocal, maskIndex, guard }))];
    }),
  );
}
