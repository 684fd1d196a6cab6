import { REGISTERS, type StaticInstruction } from './model';

/** Each file ends in a register that always reads as zero, or as true. */
const FILES = [
  { prefix: 'R', first: 0, count: 256, constant: 'RZ' },
  { prefix: 'UR', first: REGISTERS.UNIFORM, count: 64, constant: 'URZ' },
  { prefix: 'P', first: REGISTERS.PREDICATE, count: 8, constant: 'PT' },
  { prefix: 'UP', first: REGISTERS.UNIFORM_PREDICATE, count: 8, constant: 'UPT' },
];

function fileOf(register: number): (typeof FILES)[number] {
  return FILES.findLast(({ first }) => first <= register) ?? FILES[0];
}

/** The number of `R7`, `UR4`, `P0` or `RZ`; undefined for anything else. */
export function parseRegister(name: string): number | undefined {
  const [, prefix, digits] = /^(U?[RP])(\d{1,3}|Z|T)$/.exec(name) ?? [];
  const file = FILES.find((candidate) => candidate.prefix === prefix);
  if (!file) return undefined;
  // Blackwell has more uniform registers than the numbering has room for.
  if (file.prefix === 'UR' && Number(digits) >= file.count) return file.first + (Number(digits) % file.count);
  const number = name === file.constant ? file.count - 1 : Number(digits);
  return number < file.count ? file.first + number : undefined;
}

export function isConstantRegister(register: number): boolean {
  const { first, count } = fileOf(register);
  return register === first + count - 1;
}

export function registerName(register: number): string {
  const { prefix, first, constant } = fileOf(register);
  return isConstantRegister(register) ? constant : `${prefix}${register - first}`;
}

export function instructionText({ text, opcode, destinations, sources }: StaticInstruction): string {
  return text ?? `${opcode} ${[...destinations, ...sources].map(registerName).join(', ')}`.trimEnd();
}
