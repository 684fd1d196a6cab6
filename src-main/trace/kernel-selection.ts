import { type Diagnostic, InputError } from '../../src-shared/diagnostic';

/** Commas part the items, but not those within a pasted signature's brackets. */
const ITEM = /(?:[^,(<]|[(<][^)>]*)+/g;
const RANGE = /^(\d+)(?:\s*(-)\s*(\d*))?$/;

/** Whether `name` holds the parts of a pattern in order. Unlike a regular expression, this cannot backtrack. */
function holdsInOrder(name: string, parts: string[]): boolean {
  let at = 0;
  for (const part of parts) {
    at = name.indexOf(part, at);
    if (at < 0) return false;
    at += part.length;
  }
  return true;
}

interface Item {
  text: string;
  picks(launch: number, names: string[]): boolean;
}

/** Launches picked by number (from 1), by range (`3-7`, `10-`), or by a part of their name in which `*` is any text. */
export class KernelSelection {
  private readonly items: Item[];
  private readonly idle: Set<Item>;

  /** With no specification, every launch is picked. */
  constructor(readonly specification = '1-') {
    const texts = (specification.match(ITEM) ?? []).map((text) => text.trim()).filter(Boolean);
    this.items = texts.map((text) => ({ text, picks: this.pickerOf(text) }));
    this.idle = new Set(this.items);
  }

  /** False if the launch can be passed over without knowing its name. */
  mayInclude(launch: number): boolean {
    return this.items.some(({ text }) => !RANGE.test(text)) || this.includes(launch, []);
  }

  includes(launch: number, names: string[]): boolean {
    const picking = this.items.filter((item) => item.picks(launch, names));
    for (const item of picking) this.idle.delete(item);
    return picking.length > 0;
  }

  nothingPicked(launchCount: number, file?: string): InputError {
    const launches = launchCount === 1 ? 'does not pick the one launch' : `picks none of the ${launchCount} launches`;
    return new InputError(`"${this.specification}" ${launches}`, { file });
  }

  /** After every launch has been asked about: a warning for each item that picked none. */
  idleItems(): Diagnostic[] {
    return [...this.idle].map(({ text }) => ({
      severity: 'warning',
      code: 'no-such-launch',
      message: `"${text}" picks no launch`,
    }));
  }

  private pickerOf(text: string): Item['picks'] {
    const [, from, dash, until] = RANGE.exec(text) ?? [];
    const parts = text.toLowerCase().split('*');
    if (!from) return (_, names) => names.some((name) => holdsInOrder(name.toLowerCase(), parts));
    const [first, last] = [Number(from), Number(dash ? until || Infinity : from)];
    if (first < 1 || last < first) {
      throw new InputError(`"${this.specification}" has an empty range of launches; they are numbered from 1`);
    }
    return (launch) => launch >= first && launch <= last;
  }
}
