import { InputError } from '../../../src-shared/diagnostic';

const BLANK = /(?:\s+|\/\/[^\n]*|\/\*[^]*?\*\/|(?:#|@@DWARF)[^\n]*)/y;
const TOKEN = new RegExp(
  [
    /[A-Za-z_$%](?:[\w$.]|::)*/, // a name, or an opcode with its modifiers
    /0[xXfFdDbB][\da-fA-F]+U?/,
    /(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?U?/,
    /\.\w+(?:::\w+)*/, // a directive
    /"(?:[^"\\\n]|\\.)*"/,
    /<<|>>|[^]/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'y',
);

/** Real PTX nests a few levels. */
const MAX_NESTING = 200;

/** A cursor over the tokens of a PTX text. `current` is empty at the end. */
export class Tokens {
  current = '';
  line = 1;
  /** Where `current` starts in the text. */
  start = 0;
  private depth = 0;

  constructor(
    readonly text: string,
    private readonly path: string,
  ) {
    this.next();
  }

  /** Returns the current token and moves on. */
  next(): string {
    const { text, current } = this;
    let at = this.start + current.length;
    for (BLANK.lastIndex = at; BLANK.test(text);) {
      for (; at < BLANK.lastIndex; at++) if (text.charCodeAt(at) === 10) this.line++;
    }
    this.start = TOKEN.lastIndex = at;
    this.current = TOKEN.exec(text)?.[0] ?? '';
    return current;
  }

  accept(token: string): boolean {
    if (this.current !== token) return false;
    this.next();
    return true;
  }

  expect(token: string): void {
    if (!this.accept(token)) this.unexpected(`"${token}"`);
  }

  isName(): boolean {
    return /^[A-Za-z_$%]/.test(this.current);
  }

  isNumber(): boolean {
    return /^\.?\d/.test(this.current);
  }

  isDirective(): boolean {
    return /^\.[a-zA-Z]/.test(this.current);
  }

  name(): string {
    return this.isName() ? this.next() : this.unexpected('a name');
  }

  count(): number {
    return /^(\d+|0x[\da-f]+)$/i.test(this.current) ? Number(this.next()) : this.unexpected('a whole number');
  }

  /** Items between commas, up to and including `close`. */
  list<T>(close: string, item: () => T): T[] {
    const items: T[] = [];
    if (this.accept(close)) return items;
    do items.push(item());
    while (this.accept(','));
    this.expect(close);
    return items;
  }

  nested<T>(read: () => T): T {
    if (++this.depth > MAX_NESTING) this.fail(`nested more than ${MAX_NESTING} levels deep`);
    const result = read();
    this.depth--;
    return result;
  }

  skipPast(token: string): void {
    while (!this.accept(token)) if (this.next() === '') this.unexpected(`"${token}"`);
  }

  skipLine(line: number): void {
    while (this.line === line && this.current !== '') this.next();
  }

  unexpected(wanted: string): never {
    const found = this.current === '' ? 'the file ends' : `found ${JSON.stringify(this.current.slice(0, 60))}`;
    return this.fail(`expected ${wanted}, but ${found}`);
  }

  fail(reason: string): never {
    throw new InputError(reason, { file: this.path, line: this.line });
  }
}
