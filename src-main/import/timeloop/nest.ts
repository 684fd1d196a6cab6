/** `map.txt`: each level with its tiles, then its loops, outermost first. */
import type { NestLevel } from '../../../src-shared/accelerator';
import { loopsIn, type Part, type PartParser } from './part';

const LEVEL = /^(\S{1,200}) \[([^\]]{0,2000})\]\s*$/;
const LAST_LINE = /(?:\)|<< Compute >>)\s*$/;
const TILE = /([^\s:]+):(\d+)/g;

export class NestParser implements PartParser {
  private readonly nest: NestLevel[] = [];

  line(line: string): void {
    const [, name, kept] = LEVEL.exec(line) ?? [];
    if (!name) return void this.nest.at(-1)?.loops.push(...loopsIn(line));
    const tiles = [...kept.matchAll(TILE)].map(([, tensor, size]) => [tensor, Number(size)] as const);
    this.nest.push({ name, tiles: Object.fromEntries(tiles), loops: [] });
  }

  /** A whole nest ends in a loop, or in the compute below it. */
  isCut(line: string): boolean {
    return !LAST_LINE.test(line);
  }

  finish(): Part {
    return this.nest.length > 0 ? { nest: this.nest } : {};
  }
}
