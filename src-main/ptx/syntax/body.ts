/** The statements of a function. */
import { readDeclaration, startsDeclaration } from './declarations';
import { OperandReader } from './operands';
import { Scope } from './scope';
import type { Tokens } from './tokens';
import type { Instruction, Label, PtxFunction, SourcePosition } from './tree';

export class BodyReader {
  private position: SourcePosition | undefined;
  /** The latest `.loc` of each place, so that an `inlined_at` leads on to that place's own caller. */
  private readonly positions = new Map<string, SourcePosition>();
  private keepRolled = false;
  private lastLabel: Label | undefined;
  private readonly resolvers: (() => void)[] = [];

  constructor(
    private readonly tokens: Tokens,
    private readonly owner: PtxFunction,
  ) {}

  /** Reads from after the opening brace. */
  read(parameters: Scope): void {
    this.block(parameters);
    for (const resolve of this.resolvers) resolve();
  }

  private block(parent: Scope): void {
    const { tokens } = this;
    const scope = new Scope(parent);
    const operands = new OperandReader(tokens, scope, (operand) =>
      this.resolvers.push(() => (operand.label = scope.findLabel(operand.name))),
    );
    while (!tokens.accept('}')) {
      if (tokens.accept(';') || tokens.accept('.extern')) continue;
      if (tokens.accept('{')) tokens.nested(() => this.block(scope));
      else if (startsDeclaration(tokens.current)) this.owner.variables.push(...readDeclaration(tokens, scope));
      else if (tokens.isDirective()) this.directive(operands);
      else this.statement(scope, operands);
    }
  }

  private directive(operands: OperandReader): void {
    const { tokens } = this;
    if (tokens.accept('.loc')) this.location();
    else if (tokens.accept('.pragma')) {
      this.keepRolled ||= tokens.list(';', () => tokens.next()).includes('"nounroll"');
    } else if (this.lastLabel && tokens.accept('.branchtargets')) {
      this.lastLabel.targets = tokens.list(';', () => operands.operand());
    } else if (tokens.accept('.callprototype') || tokens.accept('.calltargets')) tokens.skipPast(';');
    else tokens.unexpected('an instruction or a declaration');
  }

  private location(): void {
    const { tokens } = this;
    const place = (): [string, SourcePosition] => {
      const [file, line, column] = [tokens.count(), tokens.count(), tokens.count()];
      return [`${file} ${line} ${column}`, { file, line }];
    };
    const [key, position] = place();
    if (tokens.accept(',')) {
      tokens.skipPast('inlined_at');
      const [callerKey, caller] = place();
      position.inlinedAt = this.positions.get(callerKey) ?? caller;
    }
    this.positions.set(key, position);
    // Line 0 marks code that the compiler moved; the line before is the best guess.
    if (position.line > 0) this.position = position;
  }

  private statement(scope: Scope, reader: OperandReader): void {
    const { tokens } = this;
    const { line, start } = tokens;
    const guard = tokens.accept('@') ? this.guard(scope) : undefined;
    const opcode = tokens.isName() ? tokens.next() : tokens.unexpected('an instruction');
    if (!guard && tokens.accept(':')) {
      this.lastLabel = { name: opcode, index: this.owner.instructions.length };
      scope.labels.set(opcode, this.lastLabel);
      return;
    }
    const [name, ...modifiers] = opcode.split('.');
    while (tokens.isDirective()) modifiers.push(tokens.next().slice(1));
    const operands = [];
    if (tokens.current !== ';') {
      do operands.push(reader.operand(name === 'call'));
      while (tokens.accept(','));
    }
    const text = tokens.text.slice(start, tokens.start).replace(/\/\/.*|\s+/g, ' ');
    tokens.expect(';');
    const { position, keepRolled } = this;
    const whole = [name, ...modifiers].join('.');
    this.owner.instructions.push({ opcode: whole, name, modifiers, operands, guard, line, position, text, keepRolled });
    this.keepRolled = false;
  }

  private guard(scope: Scope): Instruction['guard'] {
    const negated = this.tokens.accept('!');
    const found = scope.find(this.tokens.current);
    if (found?.kind !== 'register' || found.register.type !== 'pred') return this.tokens.unexpected('a predicate');
    this.tokens.next();
    return { register: found.register, negated };
  }
}
