/** The arithmetic part of the Python expressions that v0.4 specifications may hold in place of numbers. */

const TOKEN = /\d+\.?\d*(?:e[+-]?\d+)?|\.\d+|\w+|\*\*|\/\/|\S/gi;
const MAX_TOKENS = 200;

const OPERATORS = new Map<string, { precedence: number; apply(left: number, right: number): number }>([
  ['+', { precedence: 1, apply: (a, b) => a + b }],
  ['-', { precedence: 1, apply: (a, b) => a - b }],
  ['*', { precedence: 2, apply: (a, b) => a * b }],
  ['/', { precedence: 2, apply: (a, b) => a / b }],
  ['//', { precedence: 2, apply: (a, b) => Math.floor(a / b) }],
  ['%', { precedence: 2, apply: (a, b) => a - b * Math.floor(a / b) }],
  ['**', { precedence: 3, apply: (a, b) => a ** b }],
]);
const POWER_PRECEDENCE = 3;

const FUNCTIONS = new Map<string, (...values: number[]) => number>([
  ['abs', Math.abs],
  ['ceil', Math.ceil],
  ['floor', Math.floor],
  ['log2', Math.log2],
  ['max', Math.max],
  ['min', Math.min],
  ['pow', Math.pow],
  ['round', Math.round],
  ['sqrt', Math.sqrt],
  ['int', Math.trunc],
  ['float', Number],
]);

/** NaN where the text is no such expression. */
export function evaluateExpression(text: string, valueOf: (name: string) => number): number {
  const tokens: string[] = text.match(TOKEN) ?? [];
  let position = 0;
  const accept = (token: string): boolean => tokens[position] === token && ++position > 0;
  const closed = (value: number): number => (accept(')') ? value : NaN);

  function operand(): number {
    if (accept('-')) return -expression(POWER_PRECEDENCE);
    if (accept('(')) return closed(expression(1));
    const token = tokens[position++] ?? '';
    if (/^[\d.]/.test(token)) return Number(token);
    if (!accept('(')) return valueOf(token);
    const values = [expression(1)];
    while (accept(',')) values.push(expression(1));
    return closed(FUNCTIONS.get(token)?.(...values) ?? NaN);
  }

  function expression(leastPrecedence: number): number {
    let value = operand();
    for (;;) {
      const operator = OPERATORS.get(tokens[position]);
      if (!operator || operator.precedence < leastPrecedence) return value;
      position++;
      value = operator.apply(value, expression(Math.min(operator.precedence + 1, POWER_PRECEDENCE)));
    }
  }

  const value = tokens.length > MAX_TOKENS ? NaN : expression(1);
  return position === tokens.length ? value : NaN;
}
