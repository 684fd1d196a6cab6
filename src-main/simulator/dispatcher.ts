import { InputError } from '../../src-shared/diagnostic';
import type { BlockDispatcher } from '../../src-shared/plugin';
import type { Block } from './chip/core/block';
import type { Gpu } from './config/parameters';
import type { LaunchRun } from './launch-run';
import type { BlockEvents, Handle } from './link/chip-link';
import type { BlockNeeds } from './occupancy';
import type { BlockFeed } from './supply/block-feed';
import { ResidentBlock, Tenancy } from './tenancy';

const HELD_BACK = -1;

/** Hands blocks to the SMs that have room for them. The oldest launch comes first, and others take what it leaves. */
export class Dispatcher implements BlockEvents {
  private readonly residents = new Map<Handle<Block>, ResidentBlock>();
  /** By SM. */
  private readonly residentBlocks: Int32Array;
  private readonly used: BlockNeeds[];
  private readonly everySm: number[];
  /** Launches that may have more blocks. */
  private waiting: LaunchRun[] = [];
  /** While the policy holds a block back, any SM may have room. */
  private isHoldingBack = false;

  constructor(
    private readonly gpu: Gpu,
    private readonly policy: BlockDispatcher,
  ) {
    this.everySm = Array.from({ length: gpu['sm.count'] }, (_, id) => id);
    this.residentBlocks = new Int32Array(this.everySm.length);
    this.used = this.everySm.map(() => ({ warps: 0, registers: 0, sharedBytes: 0 }));
  }

  admit(launch: LaunchRun): void {
    this.waiting = [...this.waiting.filter(({ supply }) => !supply.isEmpty), launch];
    this.fill(launch, this.everySm, launch.startCycle);
  }

  supply(handle: Handle<Block>, warp: number): boolean {
    const { feed } = this.residents.get(handle) as ResidentBlock;
    feed.refill(warp);
    return feed.source.ended;
  }

  barrierStuck(handle: Handle<Block>, operationIndex: number): void {
    const { launch } = (this.residents.get(handle) as ResidentBlock).tenancy;
    launch.stuckBarriers.add(launch.program.operations[operationIndex]);
  }

  blockEnded(handle: Handle<Block>, startCycle: number, endCycle: number, warpCycles: number): void {
    const block = this.residents.get(handle) as ResidentBlock;
    const { successor } = block;
    const { launch, sm, blocks } = block.tenancy;
    const earliest = endCycle + this.gpu['launch.blockLatency'];
    this.residents.delete(handle);
    blocks.splice(blocks.indexOf(block), 1);
    launch.blockEnded(block, startCycle, endCycle, warpCycles);
    this.account(launch, sm, -1);
    if (successor && !successor.isSpent) return this.start(launch, successor, sm, earliest);
    const places = this.isHoldingBack ? this.everySm : [sm];
    this.isHoldingBack = false;
    for (const next of this.waiting) this.fill(next, places, Math.max(earliest, next.startCycle));
  }

  private fill(launch: LaunchRun, places: number[], earliest: number): void {
    const { supply, header } = launch;
    if (supply.isEmpty) return;
    const candidates = places.filter((sm) => this.hasRoom(launch, sm));
    for (let feed; candidates.length > 0 && (feed = supply.peek());) {
      const { residentBlocks } = this;
      const { blockCount } = supply;
      let sm = this.policy.pick({
        kernel: header.name,
        number: feed.number,
        blockCount,
        cycle: earliest,
        candidates,
        residentBlocks,
      });
      if (sm === HELD_BACK && launch.residentBlocks > 0) return void (this.isHoldingBack = true);
      // With no block to end, nothing would ask again.
      if (sm === HELD_BACK) [sm] = candidates;
      supply.next();
      this.start(launch, feed, sm, earliest);
      if (!this.hasRoom(launch, sm)) candidates.splice(candidates.indexOf(sm), 1);
    }
  }

  /** An empty SM takes even a block that is too large for it. */
  private hasRoom({ residency, tenancies }: LaunchRun, sm: number): boolean {
    const { gpu } = this;
    const own = tenancies.get(sm)?.blocks.length ?? 0;
    if (own >= residency.occupancy.blocksPerSm) return false;
    if (own === this.residentBlocks[sm]) return true;
    const [used, { needs }] = [this.used[sm], residency];
    return (
      this.residentBlocks[sm] < gpu['sm.maxBlocks'] &&
      used.warps + needs.warps <= gpu['sm.maxWarps'] &&
      used.registers + needs.registers <= gpu['sm.registers'] &&
      used.sharedBytes + needs.sharedBytes <= gpu['shared.sizeBytes']
    );
  }

  private start(launch: LaunchRun, feed: BlockFeed, sm: number, earliest: number): void {
    const warps = feed.open();
    if (warps === 0) return;
    let tenancy = launch.tenancies.get(sm);
    if (!tenancy) launch.tenancies.set(sm, (tenancy = new Tenancy(launch, sm, this.residentBlocks)));
    const block = new ResidentBlock(tenancy, feed);
    this.residents.set(feed.block, block);
    tenancy.blocks.push(block);
    this.account(launch, sm, 1);
    if (launch.onChip.calls.start(tenancy.handle, feed.block, warps, feed.source.ended, earliest)) return;
    throw new InputError(
      `a block of ${launch.header.name} has more warps than its header says, or than sm.maxWarps allows`,
    );
  }

  private account(launch: LaunchRun, sm: number, blocks: number): void {
    const [used, { needs }] = [this.used[sm], launch.residency];
    launch.residentBlocks += blocks;
    this.residentBlocks[sm] += blocks;
    used.warps += blocks * needs.warps;
    used.registers += blocks * needs.registers;
    used.sharedBytes += blocks * needs.sharedBytes;
  }
}
