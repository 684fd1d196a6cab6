/**
 * Parses instruction lines. Nearly all of a line repeats what the last line at its PC said, so the text is compared,
 * not parsed: only the PC, the mask and the base address are read each time.
 */
import { InputError } from '../../../src-shared/diagnostic';
import { mnemonicOf } from '../../../src-shared/opcodes';
import type { KernelWriter } from '../../trace/kernel-writer';
import { ADDRESS_DELTAS } from '../../trace/layout';
import type { StaticInstruction } from '../../trace/model';
import type { WarpWriter } from '../../trace/warp-writer';
import { AddressReader, MODE_DELTAS, MODE_LISTED } from './address-reader';
import { type ByteScanner, NEWLINE, SPACE } from './byte-scanner';
import type { TraceHeader } from './header';
import { readStaticFields, type StaticFields } from './static-fields';
import { TextMemo } from './text-memo';

const MAX_STATIC_INSTRUCTIONS = 1_000_000;
/** Templates are found by PC in a table whose slots cover eight bytes of code each. It grows with the code. */
const MIN_PC_SLOTS = 1 << 9;
const MAX_PC_SLOTS = 1 << 15;
const FULL_MASK_TEXT = Buffer.from('ffffffff').readDoubleLE();
const MIN_MEMO_BYTES = 8;
/** `TextMemo.matches` may read this far past the line's end. */
export const MAX_MEMO_BYTES = 1024;

class Template {
  /** From after the mask to the byte after the width. */
  readonly text = new TextMemo();
  /** The deltas that followed the base address last time, under `stepsMask`, and what they were packed as. */
  readonly steps = new TextMemo();
  stepsMask = 0;
  stepsForm = 0;
  stepsShape = 0;
  /** Its immediate comes last on the line, and is read the first time only. */
  fresh = true;

  constructor(
    readonly index: number,
    readonly instruction: StaticInstruction,
    readonly payload: StaticFields['payload'],
    /** Raw traces write an `LDGSTS` twice, first with its shared address. */
    readonly doubled: boolean,
  ) {}
}

function emptySlots(count: number): (Template | undefined)[] {
  return new Array<Template | undefined>(count).fill(undefined);
}

export class InstructionParser {
  private readonly addresses: AddressReader;
  private readonly byText = new Map<string, Template>();
  private byPc = emptySlots(MIN_PC_SLOTS);
  /** Warps that have had the first line of an `LDGSTS` and not the second. */
  private readonly halfCopied = new Set<string>();

  constructor(
    private readonly scanner: ByteScanner,
    private readonly kernel: KernelWriter,
    private readonly header: TraceHeader,
    private readonly raw: boolean,
  ) {
    this.addresses = new AddressReader(scanner);
  }

  /** Parses from the source line or the PC to the end of the line. */
  parse(writer: WarpWriter): void {
    const { scanner } = this;
    const line = this.header.hasLineNumbers ? scanner.decimal('a source line') : 0;
    const pc = scanner.hex('a PC');
    let mask = -1;
    if (scanner.view.getFloat64(scanner.at + 1, true) === FULL_MASK_TEXT && scanner.bytes[scanner.at] === SPACE)
      scanner.at += 9;
    else mask = scanner.hex('a lane mask');

    let template = this.byPc[(pc >>> 3) & (this.byPc.length - 1)];
    if (template?.instruction.pc === pc && template.text.matches(scanner.view, scanner.at)) {
      scanner.at += template.text.length - 1;
    } else template = this.findTemplate(pc, line);

    if (template.doubled && this.isFirstHalf(writer)) return scanner.skipLine();
    if (template.payload === 'none') writer.add(template.index, mask);
    else this.parseAddresses(writer, template, mask);
    if (template.fresh) this.readImmediate(template);
    scanner.skipLine();
  }

  private parseAddresses(writer: WarpWriter, template: Template, mask: number): void {
    const { scanner, addresses } = this;
    const { index, steps } = template;
    if (template.payload === 'bulk') return addresses.readBulk(writer, index, mask);
    if (mask === 0) return writer.add(index, 0);
    const mode = scanner.decimal('an address mode');
    if (mode === MODE_LISTED) return addresses.readListed(writer, index, mask);
    if (mode < 0 || mode > MODE_DELTAS) scanner.fail('an address mode of 0, 1 or 2', scanner.at - 1);
    const low = scanner.hex('a base address');
    const start = scanner.at;
    if (mode === MODE_DELTAS && mask === template.stepsMask && steps.matches(scanner.view, start)) {
      scanner.at += steps.length - 1;
      return writer.addShaped(index, mask, low, scanner.high, template.stepsForm, template.stepsShape);
    }
    const narrow = addresses.readSteps(writer, index, mask, mode, low, scanner.high);
    const bytes = scanner.at + 1 - start;
    if (
      narrow &&
      mode === MODE_DELTAS &&
      writer.lastForm !== ADDRESS_DELTAS &&
      bytes >= MIN_MEMO_BYTES &&
      bytes <= MAX_MEMO_BYTES
    ) {
      steps.remember(scanner.view, start, start + bytes);
      template.stepsMask = mask;
      template.stepsForm = writer.lastForm;
      template.stepsShape = writer.lastShape;
    }
  }

  /** PCs restart in each function that a kernel calls, so one PC can have several templates. */
  private findTemplate(pc: number, line: number): Template {
    const { scanner } = this;
    const start = scanner.at;
    const { payload, ...fields } = readStaticFields(scanner, this.header.tracerVersion);
    if (scanner.at - start >= MAX_MEMO_BYTES) throw new InputError('the instruction is too long to be one');
    const key = `${pc}${scanner.bytes.toString('latin1', start, scanner.at)}`;
    let template = this.byText.get(key);
    if (!template) {
      if (this.byText.size === MAX_STATIC_INSTRUCTIONS) {
        throw new InputError(`the kernel has more than ${MAX_STATIC_INSTRUCTIONS} different instructions`);
      }
      const instruction: StaticInstruction = { pc, ...fields, ...(line > 0 && { line }) };
      const doubled = this.raw && mnemonicOf(fields.opcode) === 'LDGSTS';
      template = new Template(this.kernel.define(instruction), instruction, payload, doubled);
      this.byText.set(key, template);
    }
    template.text.remember(scanner.view, start, scanner.at + 1);
    if (pc >>> 3 >= this.byPc.length && this.byPc.length < MAX_PC_SLOTS) this.byPc = emptySlots(4 * this.byPc.length);
    this.byPc[(pc >>> 3) & (this.byPc.length - 1)] = template;
    return template;
  }

  /** Tracers before September 2023 write no immediate, and forks append columns of their own, so this never fails. */
  private readImmediate(template: Template): void {
    template.fresh = false;
    if (template.payload !== 'none' || this.header.tracerVersion < 4 || this.scanner.skipSpaces() === NEWLINE) return;
    const [first, second] = this.scanner.peekLine().trim().split(/\s+/).map(Number);
    if (!Number.isInteger(first)) return;
    const { instruction } = template;
    instruction.immediate = first;
    if (mnemonicOf(instruction.opcode) === 'BAR')
      instruction.barrier = barrierOf(first, second, this.header.tracerVersion);
  }

  private isFirstHalf({ block, warp }: WarpWriter): boolean {
    const key = `${block} ${warp}`;
    if (this.halfCopied.delete(key)) return false;
    this.halfCopied.add(key);
    return true;
  }
}

/**
 * Version 6 gives both operands of `BAR id, threads`. Earlier ones give the last alone: an id is below 16 and a thread
 * count is not. A barrier with a count then has no id, and the simulator tells such barriers apart by their counts.
 */
function barrierOf(first: number, second: number | undefined, tracerVersion: number): StaticInstruction['barrier'] {
  if (first >= 32) return { id: -1, threads: first };
  return tracerVersion >= 6 && second ? { id: first, threads: second } : { id: first };
}
