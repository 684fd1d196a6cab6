/** Declarations of registers and variables. */
import { OperandReader } from './operands';
import type { Scope } from './scope';
import type { Tokens } from './tokens';
import type { Operand, Parameter, StateSpace, Variable } from './tree';
import { bytesOf, isType } from './types';

const SPACES = new Set(['.reg', '.global', '.const', '.shared', '.local', '.param', '.tex']);

interface Qualifiers {
  space: StateSpace | 'reg';
  type: string;
  vectorLength: number;
  alignBytes: number;
  isPointer: boolean;
}

export function startsDeclaration(token: string): boolean {
  return SPACES.has(token);
}

function readQualifiers(tokens: Tokens): Qualifiers {
  if (!startsDeclaration(tokens.current)) tokens.unexpected('a state space, such as .param');
  const space = tokens.next().slice(1).replace('tex', 'global') as Qualifiers['space'];
  const qualifiers = { space, type: '', vectorLength: 1, alignBytes: 1, isPointer: false };
  while (tokens.isDirective()) {
    const word = tokens.next().slice(1);
    if (isType(word)) qualifiers.type = word;
    else if (/^v[248]$/.test(word)) qualifiers.vectorLength = Number(word[1]);
    else if (word === 'ptr') qualifiers.isPointer = true;
    else if (word === 'attribute') tokens.skipPast(')');
    else if (word === 'align') {
      const alignBytes = tokens.count();
      // After .ptr, it is the alignment of what is pointed at.
      if (!qualifiers.isPointer) qualifiers.alignBytes = alignBytes;
    } else if (!qualifiers.isPointer) tokens.fail(`unknown type .${word}`);
  }
  if (!qualifiers.type) tokens.unexpected('a type');
  return qualifiers;
}

/** Nested braces may leave the end of a row out, which is then zeros; `lengths` are those of the dimensions within. */
function flatten(operand: Operand, lengths: number[], into: Operand[]): void {
  if (operand.kind !== 'list') return void into.push(operand);
  const rowLength = lengths.reduce((product, length) => product * length, 1);
  for (const item of operand.items) {
    const end = into.length + rowLength;
    flatten(item, lengths.slice(1), into);
    if (item.kind === 'list') into.length = Math.max(end, into.length);
  }
}

function readVariable(tokens: Tokens, scope: Scope, name: string, qualifiers: Qualifiers): Variable {
  const { type, vectorLength, isPointer } = qualifiers;
  const { line } = tokens;
  const lengths: number[] = [];
  while (tokens.accept('[')) {
    lengths.push(tokens.current === ']' ? 0 : tokens.count());
    tokens.expect(']');
  }
  const elementBytes = bytesOf(type) * vectorLength;
  const variable: Variable = {
    name,
    space: qualifiers.space as StateSpace,
    type,
    sizeBytes: lengths.reduce((product, length) => product * length, elementBytes),
    alignBytes: Math.max(qualifiers.alignBytes, elementBytes),
    isArray: lengths.length > 0,
    isPointer,
    initialiser: [],
    line,
  };
  scope.addVariable(variable);
  if (tokens.accept('=')) {
    flatten(new OperandReader(tokens, scope).operand(), [...lengths.slice(1), vectorLength], variable.initialiser);
    const givenBytes = variable.initialiser.length * bytesOf(type);
    variable.sizeBytes ||= givenBytes;
    if (givenBytes > variable.sizeBytes) tokens.fail(`${name} is given more values than it holds`);
  }
  return variable;
}

export function readParameter(tokens: Tokens, scope: Scope): Parameter {
  const qualifiers = readQualifiers(tokens);
  const name = tokens.name();
  if (qualifiers.space === 'reg') return scope.addRegister(name, qualifiers.type);
  return readVariable(tokens, scope, name, qualifiers);
}

/** Reads a whole statement, and returns the variables among what it declares. */
export function readDeclaration(tokens: Tokens, scope: Scope): Variable[] {
  const qualifiers = readQualifiers(tokens);
  const { space, type, vectorLength } = qualifiers;
  const variables: Variable[] = [];
  tokens.list(';', () => {
    const name = tokens.name();
    if (space !== 'reg') variables.push(readVariable(tokens, scope, name, qualifiers));
    else if (tokens.accept('<')) {
      scope.addRange(name, type, tokens.count());
      tokens.expect('>');
    } else if (vectorLength > 1) scope.addVectorRegister(name, type, vectorLength);
    else scope.addRegister(name, type);
  });
  return variables;
}
