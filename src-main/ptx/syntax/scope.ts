import type { Label, Operand, Register, Variable } from './tree';

const COMPONENTS = ['xr', 'yg', 'zb', 'wa'];

/** The names of a module, a function or a `{ }` block. */
export class Scope {
  private readonly operands = new Map<string, Operand>();
  /** `.reg .b32 %r<9>`: such registers are made when first used, as most never are. */
  private readonly ranges = new Map<string, { type: string; count: number }>();
  readonly labels = new Map<string, Label>();

  constructor(private readonly parent?: Scope) {}

  addVariable(variable: Variable): void {
    this.operands.set(variable.name, { kind: 'variable', variable, offset: 0 });
  }

  addRegister(name: string, type: string): Register {
    const register = { name, type };
    this.operands.set(name, { kind: 'register', register });
    return register;
  }

  addVectorRegister(name: string, type: string, length: number): void {
    const items = COMPONENTS.slice(0, length).map((letters): Operand => {
      const item: Operand = { kind: 'register', register: { name: `${name}.${letters[0]}`, type } };
      for (const letter of letters) this.operands.set(`${name}.${letter}`, item);
      return item;
    });
    this.operands.set(name, { kind: 'list', items });
  }

  addRange(prefix: string, type: string, count: number): void {
    this.ranges.set(prefix, { type, count });
  }

  find(name: string): Operand | undefined {
    return this.operands.get(name) ?? this.findInRanges(name) ?? this.parent?.find(name);
  }

  findLabel(name: string): Label | undefined {
    return this.labels.get(name) ?? this.parent?.findLabel(name);
  }

  private findInRanges(name: string): Operand | undefined {
    for (let split = name.length - 1; split > 0 && /\d/.test(name[split]); split--) {
      const range = this.ranges.get(name.slice(0, split));
      if (range && Number(name.slice(split)) < range.count)
        return { kind: 'register', register: this.addRegister(name, range.type) };
    }
    return undefined;
  }
}
