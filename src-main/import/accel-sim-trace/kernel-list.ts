/** `kernelslist` and `kernelslist.g`: the launches and host copies of one application, in order. */
import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { InputError } from '../../../src-shared/diagnostic';
import type { HostCopy } from '../../trace/model';
import { limitedPieces, type Source } from '../source';
import { COPY, KERNEL } from './marks';

export interface LaunchPlan {
  /** The list, or the one trace. */
  path: string;
  launches: { path: string; line?: number }[];
  copies: HostCopy[];
}

const COMPRESSIONS = ['.xz', '.gz', '.zst'];
const MAX_LIST_MEGABYTES = 64;

/** People compress or unpack the traces and leave the list as it was. */
function locate(path: string): string {
  const plain = path.replace(/\.(xz|gz|zst)$/, '');
  return [path, plain, ...COMPRESSIONS.map((extension) => plain + extension)].find(existsSync) ?? path;
}

export async function readKernelList(source: Source): Promise<LaunchPlan> {
  const plan: LaunchPlan = { path: source.path, launches: [], copies: [] };
  for (const [index, rawLine] of (await text(limitedPieces(source, MAX_LIST_MEGABYTES, 'a kernel list')))
    .split('\n')
    .entries()) {
    const line = rawLine.trim();
    const [, address, bytes] = COPY.exec(line) ?? [];
    if (address)
      plan.copies.push({ address: Number(address), bytes: Number(bytes), beforeKernel: plan.launches.length });
    else if (/^kernel/i.test(line) || KERNEL.test(line)) {
      plan.launches.push({ path: locate(resolve(dirname(source.path), line)), line: index + 1 });
    }
  }
  if (plan.launches.length === 0) throw new InputError('the kernel list names no kernel', { file: source.path });
  return plan;
}
