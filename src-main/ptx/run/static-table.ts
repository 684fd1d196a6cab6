import { entryOf } from '../../../src-shared/collections';
import type { StaticInstruction } from '../../trace/model';
import { PatternTable } from '../../trace/pattern-table';

/** What the records of a kernel refer to. All of its launches share one. */
export class StaticTable {
  readonly patterns = new PatternTable();
  /** From a variant's key to its index, and back. */
  private readonly barrierVariants = new Map<number, number>();
  private readonly keys = new Map<number, number>();

  constructor(readonly instructions: StaticInstruction[]) {}

  /** A barrier's number and size may come from registers, and the trace holds them in its static table. */
  barrierVariant(index: number, id: number, threads: number | undefined): number {
    const { instructions } = this;
    const { barrier } = instructions[index];
    if (barrier?.id === id && barrier.threads === threads) return index;
    const key = -1 - ((index * 16 + id) * 2048 + ((threads ?? -1) & 2047));
    return entryOf(this.barrierVariants, key, () => {
      this.keys.set(instructions.length, key);
      return instructions.push({ ...instructions[index], barrier: { id, threads } }) - 1;
    });
  }

  /** Variants are numbered as they are met. A key names an instruction in any table of the kernel. */
  keyOf(index: number): number {
    return this.keys.get(index) ?? index;
  }

  indexOf(key: number): number | undefined {
    return key >= 0 ? key : this.barrierVariants.get(key);
  }
}
