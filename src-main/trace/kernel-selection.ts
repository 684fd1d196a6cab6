import { InputError } from '../../src-shared/diagnostic';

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

/** Launches picked by number (from 1), by range (`3-7`, `10-`), or by a part of their name in which `*` is any text. */
export class KernelSelection {
  private readonly ranges: [first: number, last: number][] = [];
  private readonly patterns: string[][] = [];

  /** With no specification, every launch is picked. */
  constructor(readonly specification = '1-') {
    for (const item of specification.split(',').map((text) => text.trim())) {
      const [, first, dash, last] = RANGE.exec(item) ?? [];
      if (first) this.ranges.push([Number(first), dash ? Number(last || Infinity) : Number(first)]);
      else if (item) this.patterns.push(item.toLowerCase().split('*'));
    }
    if (this.ranges.some(([first, last]) => first < 1 || last < first)) {
      throw new InputError(`"${specification}" has an empty range of launches; they are numbered from 1`);
    }
  }

  /** False if the launch can be passed over without knowing its name. */
  mayInclude(launch: number): boolean {
    return this.patterns.length > 0 || this.includes(launch, []);
  }

  includes(launch: number, names: string[]): boolean {
    return (
      this.ranges.some(([first, last]) => launch >= first && launch <= last) ||
      this.patterns.some((parts) => names.some((name) => holdsInOrder(name.toLowerCase(), parts)))
    );
  }

  nothingPicked(launchCount: number, file?: string): InputError {
    return new InputError(`"${this.specification}" picks none of the ${launchCount} launches`, { file });
  }
}
