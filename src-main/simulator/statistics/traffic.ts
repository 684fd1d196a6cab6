/** What a launch counts in the memory system. Where work is not timed, each grows with the instructions named here. */
export const TRAFFIC_COUNTERS = {
  /** Lines that L1 was asked for or passed on. */
  lines: 'accesses',
  /** Sectors of global loads that L1 had, or had asked for. */
  l1SectorHits: 'loads',
  /** Requests that left an SM, and the sectors that came back. Reads that share a reply count in full. */
  l2Requests: 'accesses',
  deliveredSectors: 'loads',
  l2ReadSectors: 'loads',
  /** Those of `l2ReadSectors` that had to come from DRAM. */
  l2ReadSectorMisses: 'loads',
  l2WriteSectors: 'writes',
  /** The work of L2's slices, in a calendar's ticks: taking in the requests of reads, answering them, and writes. */
  l2RequestTicks: 'loads',
  l2ReadTicks: 'loads',
  l2WriteTicks: 'writes',
  /** Those of `l2WriteSectors` that were not dirty before, and so will have to be written back. */
  dirtiedSectors: 'writes',
  dramBytesRead: 'loads',
  dramBytesWritten: 'writes',
  /** Rows that DRAM opened. */
  dramRows: 'accesses',
} as const;

export type TrafficCounts = Record<keyof typeof TRAFFIC_COUNTERS, number>;

export const TRAFFIC_KEYS = Object.keys(TRAFFIC_COUNTERS) as (keyof TrafficCounts)[];
