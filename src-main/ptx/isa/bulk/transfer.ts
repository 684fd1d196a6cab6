/** What all bulk copies have in common: their direction, how they complete, multicast and reduction. */

import { lowestLane } from '../../../trace/bits';
import { KernelFault } from '../../machine/fault';
import { groupLanes, lanesOf } from '../../machine/lanes';
import type { Locator } from '../../machine/locator';
import { type Port, readWord } from '../../machine/ports';
import type { Views } from '../../machine/views';
import type { Warp } from '../../machine/warp';
import type { Site } from '../../program/site';
import { phasedBarrier } from '../../../trace/layout';
import { barrierLocator, barrierOf, contribute } from '../mbarrier';
import { skipHints } from '../memory-modifiers';
import { elementsOfType, UPDATES } from './reductions';

export const BULK_ALIGNMENT = 16;

/** Copies, or combines with what is there, so many bytes. */
export type Mover = (to: Views, toIndex: number, from: Views, fromIndex: number, bytes: number) => void;

/** Below this, a loop is faster than making the view that `set` needs. */
const SHORT_COPY_BYTES = 256;

export const copy: Mover = (to, toIndex, from, fromIndex, bytes) => {
  if (bytes > SHORT_COPY_BYTES || (toIndex | fromIndex | bytes) & 3)
    return to.u8.set(from.u8.subarray(fromIndex, fromIndex + bytes), toIndex);
  const [target, source] = [to.s32, from.s32];
  for (let into = toIndex / 4, at = fromIndex / 4, end = at + bytes / 4; at < end;) target[into++] = source[at++];
};

export class Transfer {
  readonly to: 'global' | 'shared';
  readonly from: 'global' | 'shared';
  readonly reduces: boolean;
  private readonly update;
  private readonly signals: boolean;
  private barrier: Locator | undefined;
  private blocks: Port | undefined;

  constructor(private readonly site: Site) {
    const spaces = site.instruction.modifiers.filter((modifier) => /^(global|shared::\w+)$/.test(modifier));
    if (spaces.length !== 2) site.fail('it needs two state spaces');
    [this.to, this.from] = spaces.map((space) => (site.has(space) && space === 'global' ? 'global' : 'shared'));
    this.signals = site.choose({ 'mbarrier::complete_tx::bytes': true, bulk_group: false });
    this.reduces = site.instruction.modifiers[0] === 'reduce';
    this.update = this.reduces ? site.choose(UPDATES) : undefined;
    // It always runs, for its checks and its barrier, but moves nothing that is not wanted.
    site.traits.isAlwaysWanted = false;
    site.has('noftz');
    site.has('cta_group::1');
    skipHints(site);
  }

  /** Takes the operands of the barrier and of the multicast, which come from `position` on. */
  readCompletion(position: number): void {
    const { site } = this;
    if (this.signals) this.barrier = barrierLocator(site, position, 'shared');
    if (site.has('multicast::cluster')) this.blocks = site.source(site.operand(position + 1), 'b16');
  }

  moverOf(type: string): Mover {
    const { update } = this;
    if (!update) return copy;
    const elements = elementsOfType(type);
    return (to, toIndex, from, fromIndex, bytes) => {
      for (let at = 0; at < bytes; at += elements.bytes)
        elements.write(to, toIndex + at, update(elements.read(to, toIndex + at), elements.read(from, fromIndex + at)));
    };
  }

  /** The lanes that copy. Where a whole warp asks for one plain store, as CUTLASS does, it is made once. */
  copyingLanes(mask: number, operandsOf: (lane: number) => number[]): number[] {
    const lanes = lanesOf(mask);
    if (lanes.length === 1 || this.reduces || this.signals) return lanes;
    return [...groupLanes(mask, (lane) => operandsOf(lane).join()).values()].map(lowestLane);
  }

  /** The blocks of the cluster that get the data, by rank. Undefined stands for the one that the address names. */
  receivers(warp: Warp, lane: number): (number | undefined)[] {
    if (!this.blocks) return [undefined];
    const ranks = lanesOf(readWord(warp, this.blocks, lane) & 0xffff);
    const stray = ranks.find((rank) => rank >= warp.block.peers.length);
    if (stray === undefined) return ranks;
    throw new KernelFault(
      'out-of-bounds',
      warp,
      lane,
      `sends to block ${stray} of a cluster of ${warp.block.peers.length}`,
    );
  }

  /** Tells the receivers' barriers of the bytes, and returns the word by which the record names this block's. */
  complete(warp: Warp, lane: number, receivers: (number | undefined)[], bytes: number): number {
    let named = 0;
    for (const rank of this.barrier ? receivers : []) {
      const barrier = barrierOf(warp, lane, this.barrier as Locator, rank);
      const address = contribute(warp, barrier);
      if (address !== 0) named = phasedBarrier(address, barrier.phase);
      barrier.update(0, -bytes);
    }
    return named;
  }
}
