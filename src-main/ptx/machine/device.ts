/** What lasts from launch to launch: memory, the module's variables, the heap and what `printf` has written. */
import { InputError } from '../../../src-shared/diagnostic';
import { literalBits } from '../program/literals';
import type { Module, Operand, Variable } from '../syntax/tree';
import { bytesOf } from '../syntax/types';
import { Heap } from './heap';
import { ADDRESS_HIGH, type Allocation, Memory } from './memory';

/** CUDA's limit. */
export const MAX_PARAMETER_BYTES = 32764;
const VARIABLE_GAP_BYTES = 4096;
/** A function's address is its number in these steps, above a base that no small integer reaches. */
const FUNCTION_BASE = 0x10000;
const FUNCTION_STEP = 16;
/** The size of the card's own buffer for `printf`. */
const MAX_OUTPUT_CHARACTERS = 1 << 20;

export function fullAddress(low: number): bigint {
  return (BigInt(ADDRESS_HIGH) << 32n) + BigInt(low);
}

export class Device {
  readonly memory: Memory;
  readonly gridBarrier: Allocation;
  /** Kernel parameters, for code that takes their address. */
  readonly parameters: Allocation;
  readonly variables = new Map<Variable, Allocation>();
  /** Made when a kernel that calls `malloc` is compiled. */
  private heap: Heap | undefined;
  output = '';
  private readonly functionNames: string[];

  constructor(
    readonly module: Module,
    bufferBytes: number,
  ) {
    this.memory = new Memory(bufferBytes);
    this.functionNames = [...module.functions.keys()];
    this.gridBarrier = this.memory.allocate("the grid's barrier", 64, 1, VARIABLE_GAP_BYTES);
    this.parameters = this.memory.allocate("the kernel's parameters", MAX_PARAMETER_BYTES, 1, VARIABLE_GAP_BYTES);
    const all = [...module.variables, ...[...module.functions.values()].flatMap(({ variables }) => variables)];
    for (const variable of all.filter(({ space }) => space === 'global' || space === 'const')) {
      const { name, sizeBytes, type, alignBytes } = variable;
      this.memory.reserve(-this.memory.top & (alignBytes - 1));
      this.variables.set(
        variable,
        this.memory.allocate(`variable ${name}`, sizeBytes, bytesOf(type), VARIABLE_GAP_BYTES),
      );
    }
    for (const [variable, { start }] of this.variables) this.initialise(variable, start);
  }

  addressOfFunction(name: string): number | undefined {
    return this.module.functions.has(name)
      ? FUNCTION_BASE + FUNCTION_STEP * this.functionNames.indexOf(name)
      : undefined;
  }

  /** Empty where there is none. */
  functionAt(address: number): string {
    return this.functionNames[(address - FUNCTION_BASE) / FUNCTION_STEP] ?? '';
  }

  requireHeap(): Heap {
    return (this.heap ??= new Heap(this.memory));
  }

  print(text: string): void {
    if (this.output.length < MAX_OUTPUT_CHARACTERS) this.output += text;
  }

  private initialise(variable: Variable, start: number): void {
    const bytes = bytesOf(variable.type);
    const { u8 } = this.memory.views;
    variable.initialiser.forEach((operand, at) => {
      let bits = literalBits(operand, variable.type) ?? this.addressBits(operand, variable);
      for (let byte = 0; byte < bytes; byte++, bits >>= 8n) u8[start + at * bytes + byte] = Number(bits & 0xffn);
    });
  }

  private addressBits(operand: Operand, owner: Variable): bigint {
    const masked = (address: bigint, mask = -1n): bigint => (address & mask) / (mask & -mask || 1n);
    const allocation = operand.kind === 'variable' && this.variables.get(operand.variable);
    if (allocation) return masked(fullAddress(allocation.start + operand.offset), operand.mask);
    const address = operand.kind === 'name' && this.addressOfFunction(operand.name);
    if (!address) {
      const reason = `${owner.name} is initialised with something that is neither a constant nor a global address`;
      throw new InputError(reason, { file: this.module.path, line: owner.line });
    }
    return masked(BigInt(address), operand.mask);
  }
}
