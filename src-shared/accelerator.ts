import type { Metrics } from './metrics';
import type { Extras } from './run';

/** Accesses of one tensor at one level, in words and totalled over the level's instances. */
export interface TensorCounts {
  reads: number;
  fills: number;
  updates: number;
  tileSize: number;
  energyPj?: number;
}

/** A storage level or the arithmetic units, which have no tensors. Levels are listed innermost first. */
export interface Level {
  name: string;
  energyPj: number;
  tensors: Record<string, TensorCounts>;
  instances?: number;
  capacityWords?: number;
}

export interface Loop {
  dimension: string;
  bound: number;
  spatial?: 'X' | 'Y';
}

/** The loops at one storage level, outermost first, and the tile size of each tensor that it keeps. */
export interface NestLevel {
  name: string;
  tiles: Record<string, number>;
  loops: Loop[];
}

export interface MappingCost {
  energyPj: number;
  cycles: number;
}

export type Objective = 'edp' | 'energy' | 'delay';

export interface SearchSummary {
  /** The whole space was searched or ruled out. */
  optimal: boolean;
  objective?: Objective;
  /** Where not optimal: (best - lower bound) / best. */
  gap?: number;
  evaluated?: number;
  seconds?: number;
}

export interface Layer {
  name: string;
  metrics: Metrics;
  extras?: Extras;
  levels: Level[];
  /** The mapping, outermost level first. */
  nest?: NestLevel[];
  search?: SearchSummary;
  /** Each improvement of the best mapping, in order. */
  improvements?: (MappingCost & { seconds?: number })[];
  /** Mappings seen that no other beats in both energy and cycles, by ascending cycles. */
  front?: MappingCost[];
}
