/** The part of an instruction line that is the same at every execution: registers, opcode and width. */
import { opcodeFamily } from '../../../src-shared/opcodes';
import { parseRegister } from '../../trace/registers';
import type { ByteScanner } from './byte-scanner';

export interface StaticFields {
  opcode: string;
  destinations: number[];
  sources: number[];
  commits?: boolean;
  /** What follows the width. */
  payload: 'none' | 'addresses' | 'bulk';
}

const MAX_OPERANDS = 16;
const OPCODE = /^[A-Za-z][\w.]{0,127}$/;

function readRegisters(scanner: ByteScanner, role: string): number[] {
  const start = scanner.at + 1;
  const count = scanner.decimal(`the number of ${role} registers`);
  if (count < 0 || count > MAX_OPERANDS) scanner.fail(`the number of ${role} registers`, start);
  return Array.from({ length: count }, () => {
    const name = scanner.word(`a ${role} register`);
    return parseRegister(name.toUpperCase()) ?? scanner.fail(`a ${role} register`, scanner.at - name.length);
  });
}

export function readStaticFields(scanner: ByteScanner, tracerVersion: number): StaticFields {
  const destinations = readRegisters(scanner, 'destination');
  const opcode = scanner.word('an opcode');
  if (!OPCODE.test(opcode)) scanner.fail('an opcode', scanner.at - opcode.length);
  const sources = readRegisters(scanner, 'source');
  const extended = tracerVersion >= 6;
  const commit = extended && opcode.includes('GMMA') ? { commits: scanner.decimal('a commit flag') === 1 } : {};
  const hasAddresses = scanner.decimal('the access width') > 0;
  const bulk = extended && opcodeFamily(opcode) === 'bulkCopy';
  return { opcode, destinations, sources, ...commit, payload: !hasAddresses ? 'none' : bulk ? 'bulk' : 'addresses' };
}
