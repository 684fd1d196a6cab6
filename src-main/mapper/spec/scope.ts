import { evaluateExpression } from './expression';
import type { Field } from './field';

const MAX_NESTED_NAMES = 32;

/** Named values, which may be expressions over one another and over those of enclosing scopes. */
export class Scope {
  private readonly known = new Map<Field, number>();
  private readonly pending = new Set<Field>();

  constructor(
    private readonly names: Field | undefined,
    private readonly outer?: Scope,
    /** Whether `find` falls back on the enclosing scope, as a component's attributes do on its containers'. */
    private readonly inherits = false,
  ) {}

  find(...keys: string[]): Field | undefined {
    return this.names?.find(...keys) ?? (this.inherits ? this.outer?.find(...keys) : undefined);
  }

  /** A number that is not negative. */
  number(field: Field): number {
    const value = this.evaluate(field);
    if (Number.isNaN(value))
      field.fail(`${field.label} must be a number or arithmetic on variables, not "${field.text()}"`);
    return value >= 0 ? value : field.fail(`${field.label} must not be negative`);
  }

  /** A whole number, from `least` up. */
  count(field: Field, least = 1): number {
    const value = this.number(field);
    if (Number.isSafeInteger(value) && value >= least) return value;
    return field.fail(`${field.label} must be a whole number from ${least} up, not ${value}`);
  }

  findNumber(...keys: string[]): number | undefined {
    const field = this.find(...keys);
    return field && this.number(field);
  }

  findCount(...keys: string[]): number | undefined {
    const field = this.find(...keys);
    return field && this.count(field);
  }

  private evaluate(field: Field): number {
    if (typeof field.value === 'number') return field.value;
    let value = this.known.get(field);
    if (value === undefined) {
      if (this.pending.size > MAX_NESTED_NAMES) field.fail(`${field.label} is defined through too many other names`);
      this.pending.add(field);
      value = evaluateExpression(field.text(), (name) => this.valueOf(name));
      this.pending.delete(field);
      this.known.set(field, value);
    }
    return value;
  }

  /** A name inside its own definition, as in `depth: depth * 2`, means the enclosing scope's. */
  private valueOf(name: string): number {
    const field = this.names?.find(name);
    if (field && !this.pending.has(field)) return this.evaluate(field);
    return this.outer?.valueOf(name) ?? (name === 'inf' ? Infinity : NaN);
  }
}
