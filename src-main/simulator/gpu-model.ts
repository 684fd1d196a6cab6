import { entryOf, sum } from '../../src-shared/collections';
import type { Diagnostic } from '../../src-shared/diagnostic';
import type { BlockSpans, Kernel, Listing, Timeline } from '../../src-shared/kernel';
import type { Metrics } from '../../src-shared/metrics';
import { listingOrder } from '../analysis/profile/kernel-profile';
import type { KernelReader } from '../trace/kernel-reader';
import type { HostCopy } from '../trace/model';
import { caveatsOf } from './caveats';
import type { Gpu } from './config/parameters';
import { ClusterCodeCache } from './core/code-cache';
import { Sm } from './core/sm';
import { KernelRun } from './kernel-run';
import { Interconnect } from './memory/interconnect';
import { tabulateStalls } from './statistics/stall-table';

/** What simulation adds to a kernel's profile. */
export interface KernelTiming extends Required<Pick<Kernel, 'stalls' | 'occupancy'>> {
  metrics: Metrics;
  stallsByRow: NonNullable<Listing['stalls']>;
  timeline: Timeline;
  blocks: BlockSpans;
  diagnostics: Diagnostic[];
}

const CODE_PLACES = 512;

/** A GPU that runs an application's launches one after another. Its L2 lasts from each to the next. */
export class GpuModel {
  private readonly interconnect: Interconnect;
  private readonly clusterCode: ClusterCodeCache[];
  /** Made when first given a block. */
  private readonly sms: Sm[] = [];
  private readonly codePlaces = new Map<string, number>();

  constructor(private readonly gpu: Gpu) {
    this.interconnect = new Interconnect(gpu);
    this.clusterCode = Array.from(
      { length: gpu['sm.clusters'] },
      (_, cluster) => new ClusterCodeCache(gpu, this.interconnect, cluster),
    );
  }

  copyFromHost(copy: HostCopy): void {
    if (!this.gpu['launch.coldCaches']) this.interconnect.l2.fillFromHost(copy);
  }

  /** `report` is called now and then with the warp instructions issued so far. */
  runKernel(reader: KernelReader, report: (issued: number) => void = () => {}): KernelTiming {
    const { gpu, interconnect, clusterCode, codePlaces } = this;
    const place = entryOf(codePlaces, reader.trace.header.name, () => codePlaces.size % CODE_PLACES);
    const run = new KernelRun(reader, gpu, interconnect.times);
    interconnect.beginKernel(gpu['launch.coldCaches'], run.activity);
    for (const cache of clusterCode) cache.beginKernel(place);
    run.run((id) => {
      const sm = (this.sms[id] ??= new Sm(gpu, id, interconnect, clusterCode, run));
      sm.beginKernel(run);
      return sm;
    }, report);
    run.program.update();

    const endCycle = Math.max(run.endCycle, interconnect.lastWriteAt);
    const rows = listingOrder(reader.trace.instructions).map((index) => run.program.operations[index].stalls);
    const { total, byInstruction } = tabulateStalls(rows);
    return {
      metrics: this.metricsOf(run, endCycle),
      stalls: total,
      occupancy: run.residency.occupancy,
      stallsByRow: byInstruction,
      timeline: run.activity.timeline(endCycle, gpu['sm.count'] * gpu['sm.maxWarps']),
      blocks: run.activity.blocks,
      diagnostics: caveatsOf(run),
    };
  }

  private metricsOf({ sms, warpCycles, slowedAt }: KernelRun, endCycle: number): Metrics {
    const { gpu, interconnect } = this;
    const cycles = gpu['launch.latency'] + endCycle;
    const slowCycles = Math.max(0, endCycle - slowedAt);
    const warpSlotCycles = sum(sms, (sm) => sm.activeCycles) * gpu['sm.maxWarps'];
    return {
      cycles,
      activeCycles: Math.max(0, ...sms.map((sm) => sm.activeCycles)),
      durationNs: ((cycles - slowCycles + slowCycles / gpu['clocks.tensorFactor']) * 1000) / gpu['clocks.coreMhz'],
      ...(warpSlotCycles > 0 && { achievedOccupancy: warpCycles / warpSlotCycles }),
      globalLoadSectorHits: sum(sms, (sm) => sm.lsu.globalSectorHits),
      l2ReadSectors: interconnect.readSectors,
      l2ReadSectorHits: interconnect.readSectorHits,
      dramBytesRead: interconnect.l2.dram.bytesRead,
      dramBytesWritten: interconnect.l2.dram.bytesWritten,
    };
  }
}
