/** The parameters that the chip reads. Each is imported by its key; `config/parameters.ts` says what it means. */

export declare namespace clocks {
  export const coreMhz: f64;
  export const l2Mhz: f64;
  export const dramMhz: f64;
  export const tensorFactor: f64;
}

export declare namespace launch {
  export const coldCaches: boolean;
  export const blockInterval: f64;
  export const warpLatency: i32;
}

export declare namespace sm {
  export const count: i32;
  export const clusters: i32;
  export const subCores: i32;
  export const maxWarps: i32;
}

export declare namespace integer {
  export const latency: i32;
}

export declare namespace tensor {
  export const warpgroupQueue: i32;
}

export declare namespace branch {
  export const predicateLatency: i32;
  export const takenLatency: i32;
  export const divergenceLatency: i32;
}

export declare namespace barrier {
  export const latency: i32;
  export const interval: i32;
}

export declare namespace mbarrier {
  export const latency: i32;
  export const wakeLatency: i32;
}

export declare namespace fetch {
  export const perfect: boolean;
  export const smBytes: i32;
  export const clusterBytes: i32;
  export const latency: i32;
  export const interval: i32;
  export const prefetchLines: i32;
  export const preloadBytes: i32;
  export const preloadLatency: i32;
  export const startLatency: i32;
}

export declare namespace constant {
  export const missLatency: i32;
  export const startLatency: i32;
}

export declare namespace lsu {
  export const queueDepth: i32;
  export const passesPerCycle: i32;
  export const interval: i32;
  export const operandLatency: i32;
}

export declare namespace shared {
  export const latency: i32;
}

export declare namespace copy {
  export const bulkInterval: i32;
}

export declare namespace l1 {
  export const enabled: boolean;
  export const sizeBytes: i32;
  export const ways: i32;
  export const latency: i32;
  export const maxMisses: i32;
  export const maxWrites: i32;
}

export declare namespace tlb {
  export const entries: i32;
  export const pageBytes: i32;
  export const missCycles: f64;
}

export declare namespace interconnect {
  export const readBytesPerCycle: f64;
  export const writeBytesPerCycle: f64;
  export const clusterBytesPerCycle: f64;
}

export declare namespace l2 {
  export const sizeBytes: f64;
  export const ways: i32;
  export const slices: i32;
  export const partitions: i32;
  export const bytesPerClock: f64;
  export const latency: i32;
  export const latencyClockRatio: f64;
  export const latencySpread: i32;
  export const farLatency: i32;
  export const mergedReads: i32;
  export const atomicLatency: i32;
  export const atomicClocks: f64;
}

export declare namespace dram {
  export const channels: i32;
  export const bytesPerClock: f64;
  export const accessBytes: i32;
  export const latencyNs: f64;
  export const queueNs: f64;
  export const rowMissNs: f64;
  export const bankNs: f64;
  export const turnaroundShare: f64;
  export const writeBatchNs: f64;
  export const refreshIntervalNs: f64;
  export const refreshGroups: i32;
  export const refreshNs: f64;
  export const refreshBusShare: f64;
}
