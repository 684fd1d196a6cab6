/** Pairs of instructions that the card runs as one. The consumer absorbs the producer, which is then often unused. */
import type { Value } from '../program/model';
import { countBy, inputsOf, opcodeOf, type Operation } from './operation';

interface Fusion {
  producer: RegExp;
  consumer: RegExp;
  /** Absent where the fused instruction is the producer's, with one more operand. */
  recipe?: string;
  /** The most values that the fused instruction can read. */
  maxReads: number;
  /** Worth repeating in each of several consumers. */
  repeats?: boolean;
}

const LOGIC = /^(and|or|xor|not)\.b(16|32)$/;

const FUSIONS: Fusion[] = [
  { producer: /^mul\.wide\.[bsu]32$/, consumer: /^add\.[bsu]64$/, recipe: 'IMAD.WIDE', maxReads: 4, repeats: true },
  { producer: /^shl\.b64$/, consumer: /^add\.[bsu]64$/, recipe: 'LEA/LEA.HI.X', maxReads: 4, repeats: true },
  { producer: /^cvt\.s64\.s32$/, consumer: /^add\.[bsu]64$/, recipe: 'IADD3/LEA.HI.X', maxReads: 3, repeats: true },
  { producer: /^mul\.(lo\.[bsu]32|wide\.[su]16)$/, consumer: /^(add|sub)\.[bsu]32$/, recipe: 'IMAD', maxReads: 3 },
  { producer: /^shl\.b32$/, consumer: /^add\.[bsu]32$/, recipe: 'LEA', maxReads: 2, repeats: true },
  { producer: /^shr\.[bsu]32$/, consumer: /^add\.[bsu]32$/, recipe: 'LEA.HI', maxReads: 2 },
  { producer: /^(add|sub|neg)\.[bsu]32$/, consumer: /^(add|sub)\.[bsu]32$/, recipe: 'IADD3', maxReads: 3 },
  { producer: /^add\.[su]32$/, consumer: /^(min|max)\.[su]32$/, recipe: 'VIADDMNMX', maxReads: 3 },
  { producer: LOGIC, consumer: LOGIC, recipe: 'LOP3.LUT', maxReads: 3 },
  { producer: /^and\.b32$/, consumer: /^setp\.(eq|ne)\.[bsu]32$/, recipe: 'LOP3.LUT', maxReads: 2 },
  { producer: /^setp\.\w+\.[bsuf](16|32)$/, consumer: /^(and|or|xor)\.pred$/, maxReads: 3 },
];

function fuseInto(consumer: Operation, producers: Map<Value, Operation>, uses: Map<Value, number>): void {
  const fusions = FUSIONS.filter((fusion) => fusion.consumer.test(opcodeOf(consumer)));
  for (const value of fusions.length > 0 ? consumer.reads.toReversed() : []) {
    const producer = producers.get(value);
    const fusion = producer && fusions.find((candidate) => candidate.producer.test(opcodeOf(producer)));
    if (!fusion || producer.recipe || (!fusion.repeats && uses.get(value) !== 1)) continue;
    const reads = consumer.reads.filter((read) => !producer.writes.includes(read)).concat(producer.reads);
    if (new Set(reads).size > fusion.maxReads) continue;
    consumer.reads = reads;
    consumer.recipe = fusion.recipe ?? (opcodeOf(producer).includes('.f') ? 'FSETP' : 'ISETP');
    consumer.absorbed.push(producer.step);
    return;
  }
}

/** An address is a register plus a constant, so the addition of a constant needs no instruction. */
function foldOffsets(operation: Operation, producers: Map<Value, Operation>): void {
  for (const transfer of operation.transfers) {
    const producer = producers.get(transfer.base[0]);
    if (!producer || producer.recipe || !/^add\.[su](32|64)$/.test(opcodeOf(producer))) continue;
    const addend = producer.step.instruction.operands.find((operand) => operand.kind === 'integer');
    const isOffset = transfer.space === 'shared' || addend !== undefined;
    if (!isOffset || producer.reads.length !== producer.writes.length) continue;
    transfer.base = producer.reads.slice(0, transfer.base.length);
    transfer.offset += addend ? Number(BigInt.asIntN(32, addend.value)) : NaN;
  }
}

export function fuse(blocks: Operation[][]): void {
  const all = blocks.flat();
  const definitions = countBy(all.flatMap(({ writes }) => writes));
  const uses = countBy(all.flatMap(inputsOf));
  const producers = new Map<Value, Operation>();
  /** Producers that read a variable, which hold only until the block ends or that variable changes. */
  let fleeting = new Map<Value, Operation[]>();
  const forget = (operations: Operation[] = []): void => {
    for (const { writes } of operations) for (const value of writes) producers.delete(value);
  };
  for (const block of blocks) {
    for (const operation of block) {
      fuseInto(operation, producers, uses);
      foldOffsets(operation, producers);
      if (operation.writes.every((value) => definitions.get(value) === 1)) {
        for (const value of operation.writes) producers.set(value, operation);
        for (const value of operation.reads.filter((read) => definitions.get(read) !== 1))
          if (!fleeting.get(value)?.push(operation)) fleeting.set(value, [operation]);
      }
      for (const value of operation.writes) {
        forget(fleeting.get(value));
        fleeting.delete(value);
      }
    }
    forget([...fleeting.values()].flat());
    fleeting = new Map();
  }
}
