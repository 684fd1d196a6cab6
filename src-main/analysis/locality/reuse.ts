import type { Footprint, ReuseProfile } from '../../../src-shared/memory-analysis';
import { type Coalescer, SECTOR_BYTES } from '../../trace/coalescer';
import type { MemoryAccess } from '../../trace/memory-access';
import { scatter } from '../hash';
import { LruStack } from './lru-stack';

const READ = 1;
const WRITTEN = 2;
export const USE_FLAGS: Record<MemoryAccess['operation'], number> = {
  load: READ,
  store: WRITTEN,
  atomic: READ | WRITTEN,
};

export interface SamplingLimits {
  /** Bounds memory. */
  mostSectors: number;
  /** Bounds time: the rate is halved after following this many accesses, while more than `fewestSectors` are followed. */
  accessesPerRate: number;
  fewestSectors: number;
}

const LIMITS: SamplingLimits = { mostSectors: 250_000, accessesPerRate: 2_000_000, fewestSectors: 16_000 };

/** Distances are binned by powers of two, each cut into four, so that the curve has points at 1, 1.25, 1.5 and 1.75. */
const STEP_BITS = 2;
const STEPS = 1 << STEP_BITS;
/** The curve starts at 1 KiB. */
const SMALLEST_CACHE_SECTORS = 32;
const BINS = 32 * STEPS;

function binOf(distance: number): number {
  if (distance < SMALLEST_CACHE_SECTORS) return 0;
  const shift = 31 - Math.clz32(distance) - STEP_BITS;
  return 1 + (Math.clz32(SMALLEST_CACHE_SECTORS) - Math.clz32(distance)) * STEPS + ((distance >>> shift) - STEPS);
}

/** The smallest cache that holds every distance of the bin. */
function cacheSectorsOf(bin: number): number {
  return SMALLEST_CACHE_SECTORS * 2 ** (bin >> STEP_BITS) * (1 + (bin % STEPS) / STEPS);
}

/**
 * Reuse distances of sectors. Past its limits it follows only the sectors whose hash is small enough, and scales up
 * distances and counts: the spatial sampling of SHARDS (Waldspurger and others, FAST 2015).
 */
export class ReuseTracker {
  private readonly stack = new LruStack();
  private readonly reusesByBin = new Float64Array(BINS);
  private accesses = 0;
  private followedAtThisRate = 0;
  /** One sector in `scale` is followed; it is a power of two. */
  private scale = 1;

  constructor(private readonly limits: SamplingLimits = LIMITS) {}

  /** The sectors of one request. */
  touch(request: Pick<Coalescer, 'lines' | 'sectorMasks' | 'lineCount' | 'sectorCount'>, flags: number): void {
    const { lines, sectorMasks, lineCount } = request;
    const lineBits = (this.scale - 1) & ~3;
    this.accesses += request.sectorCount;
    for (let i = 0; i < lineCount; i++)
      if ((scatter(lines[i]) & lineBits) === 0) this.touchLine(lines[i], sectorMasks[i], flags);
  }

  footprint(): Footprint {
    const { stack } = this;
    const bytes = this.scale * SECTOR_BYTES;
    return {
      bytes: stack.size * bytes,
      readBytes: stack.countWith(READ) * bytes,
      writtenBytes: stack.countWith(WRITTEN) * bytes,
    };
  }

  profile(): ReuseProfile {
    const { accesses, reusesByBin } = this;
    const profile: ReuseProfile = {
      accesses,
      coldShare: 0,
      histogram: [],
      missRatioCurve: [],
      samplingRate: 1 / this.scale,
    };
    if (accesses === 0) return profile;
    // Misses are set against the true number of accesses, so a hot sector in or out of the sample moves only bin 0.
    let misses = this.stack.size * this.scale;
    profile.coldShare = Math.min(1, misses / accesses);
    const lastBin = Math.ceil((reusesByBin.findLastIndex((count) => count > 0) + 1) / STEPS) * STEPS;
    for (let bin = lastBin; bin >= 0; misses += reusesByBin[bin--])
      profile.missRatioCurve.unshift({
        cacheBytes: cacheSectorsOf(bin) * SECTOR_BYTES,
        missRatio: Math.min(1, misses / accesses),
      });
    const octaves = profile.missRatioCurve.filter((_, bin) => bin % STEPS === 0);
    profile.histogram = octaves.map(({ cacheBytes, missRatio }, octave) => ({
      belowBytes: cacheBytes,
      share: (octave === 0 ? 1 : octaves[octave - 1].missRatio) - missRatio,
    }));
    return profile;
  }

  /** The sectors of a line share its hash, so that one look at that rules out all four. */
  private isFollowed(sector: number): boolean {
    return ((scatter(sector >>> 2) ^ (sector & 3)) & (this.scale - 1)) === 0;
  }

  private touchLine(line: number, sectorMask: number, flags: number): void {
    for (let rest = sectorMask; rest !== 0; rest &= rest - 1) {
      const sector = (line << 2) | (31 - Math.clz32(rest & -rest));
      if (this.isFollowed(sector)) this.follow(sector, flags);
    }
  }

  private follow(sector: number, flags: number): void {
    const { stack, limits, scale } = this;
    const depth = stack.touch(sector, flags);
    if (depth >= 0) this.reusesByBin[binOf(depth * scale)] += scale;
    const isSlow = ++this.followedAtThisRate > limits.accessesPerRate && stack.size > limits.fewestSectors;
    if (!isSlow && stack.size <= limits.mostSectors) return;
    this.scale *= 2;
    this.followedAtThisRate = 0;
    stack.retain((kept) => this.isFollowed(kept));
  }
}
