import type { Activity } from './activity';
import * as host from './host';

/** One launch's use of the memory system. `statistics/traffic.ts` defines the counters. */
export class Traffic {
  lines: f64 = 0;
  l1SectorHits: f64 = 0;
  l2Requests: f64 = 0;
  deliveredSectors: f64 = 0;
  l2ReadSectors: f64 = 0;
  l2ReadSectorMisses: f64 = 0;
  l2WriteSectors: f64 = 0;
  l2RequestTicks: f64 = 0;
  l2ReadTicks: f64 = 0;
  l2WriteTicks: f64 = 0;
  dirtiedSectors: f64 = 0;
  dramBytesRead: f64 = 0;
  dramBytesWritten: f64 = 0;
  dramRows: f64 = 0;
  /** When its last write landed. */
  lastWriteAt: i32 = 0;

  constructor(readonly activity: Activity) {}

  report(): void {
    host.trafficCounted('lines', this.lines);
    host.trafficCounted('l1SectorHits', this.l1SectorHits);
    host.trafficCounted('l2Requests', this.l2Requests);
    host.trafficCounted('deliveredSectors', this.deliveredSectors);
    host.trafficCounted('l2ReadSectors', this.l2ReadSectors);
    host.trafficCounted('l2ReadSectorMisses', this.l2ReadSectorMisses);
    host.trafficCounted('l2WriteSectors', this.l2WriteSectors);
    host.trafficCounted('l2RequestTicks', this.l2RequestTicks);
    host.trafficCounted('l2ReadTicks', this.l2ReadTicks);
    host.trafficCounted('l2WriteTicks', this.l2WriteTicks);
    host.trafficCounted('dirtiedSectors', this.dirtiedSectors);
    host.trafficCounted('dramBytesRead', this.dramBytesRead);
    host.trafficCounted('dramBytesWritten', this.dramBytesWritten);
    host.trafficCounted('dramRows', this.dramRows);
  }
}
