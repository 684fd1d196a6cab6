/**
 * A lower bound on what the rest of a loop nest adds to one measure, by dynamic programming.
 *
 * The nest grows from the inside out. A stream's tile rests while the loops around it do not move it, and the first loop
 * that does settles its cost. So the future depends only on the level, the shape reached and the streams at rest. The
 * bound is the exact optimum of a relaxed problem, in which a level may loop over a dimension more than once, loop order
 * is unconstrained, blocks are not rounded up, and sliding windows and links do the best that they ever could.
 *
 * Frames that agree outside a level share the states there, which are most of the states.
 */
import { has, lowestMember } from '../design';
import type { Clock } from './clock';
import type { Frame } from './frame';
import type { Space } from './space';
import type { Demand, Stream } from './stream';

/** A stream whose tile has not moved yet, and whether links may still come to serve it. */
export interface Resting {
  stream: Stream;
  mayLink: boolean;
}

/** All the states with one level and one set of resting streams; they differ in shape. */
export interface Stage {
  id: number;
  frame: Frame;
  measure: number;
  level: number;
  resting: Resting[];
  loopAxes: number;
  /** Whether nothing is left to pay for. */
  isSettled: boolean;
  /** Found when first needed: what a loop along each dimension leads to, and what leaving the level does. */
  steps: (Step | undefined)[];
  exit?: Exit;
}

interface Step {
  moved: Resting[];
  stage: Stage;
}

interface Exit {
  /** Streams that begin here and whose children take a whole tile at every visit. */
  restless: Stream[];
  stage: Stage;
}

const MAX_STAGES = 50_000;
/** Spreads the stages evenly over the cache. */
const STAGE_SPACING = 0x9e3779b1;

export class CostToGo {
  private readonly stages = new Map<string, Stage>();
  private stageCount = 0;
  /** Pairs of a state's number and its value. A state that has lost its slot is worked out again. */
  private readonly cache: Float64Array;
  private readonly slotMask: number;
  private readonly demand: Demand = { words: 0, unserved: 0 };

  constructor(
    private readonly space: Space,
    private readonly clock: Clock,
  ) {
    const slots = 2 ** Math.min(24, Math.max(12, Math.ceil(Math.log2(32 * (space.lattice.whole + 1)))));
    this.cache = new Float64Array(2 * slots);
    this.slotMask = slots - 1;
  }

  /** The bound on a whole frame's streams. */
  ofFrame(frame: Frame, measure: number): number {
    return this.leave(this.stageOf(frame, measure, -1, []), 0);
  }

  /** The bound on the streams that begin at `level` or outside it. */
  ofOuterStreams(frame: Frame, measure: number, level: number): number {
    const { placement } = frame;
    // Inner levels may have grown the tile along any axis, also where this one cannot.
    const everyAxis = 2 ** this.space.lattice.axes.length - 1;
    return this.from(
      this.stageOf(frame, measure, level, [], everyAxis),
      placement.outside(-1) - placement.outside(level),
    );
  }

  stageOf(
    frame: Frame,
    measure: number,
    level: number,
    candidates: Resting[],
    loopAxes = this.space.levels[level]?.loopAxes ?? 0,
  ): Stage {
    const { spreads } = frame.placement;
    const resting = candidates.filter(({ stream }) => stream.counts(measure));
    let key = `${measure} ${level} ${loopAxes}`;
    for (let outer = Math.max(level, 0); outer < spreads.length; outer++) {
      key += ` ${frame.keeps[outer]}:${outer > level ? spreads[outer].shape : ''}`;
    }
    for (const { stream, mayLink } of resting) {
      key += `|${stream.tensor} ${stream.child} ${stream.parent} ${Number(mayLink)}`;
      for (let passed = stream.child + 1; passed <= level; passed++) key += ` ${spreads[passed].shape}`;
    }
    let stage = this.stages.get(key);
    if (!stage) {
      if (this.stages.size >= MAX_STAGES) this.stages.clear();
      const isSettled = resting.length === 0 && level === spreads.length - 1;
      stage = {
        id: ++this.stageCount,
        frame,
        measure,
        level,
        resting,
        loopAxes,
        isSettled,
        steps: [],
        exit: undefined,
      };
      this.stages.set(key, stage);
    }
    return stage;
  }

  /** Infinity where the nest cannot be completed. */
  from(stage: Stage, shape: number): number {
    const slot = 2 * ((Math.imul(stage.id, STAGE_SPACING) + shape) & this.slotMask);
    const state = stage.id * (this.space.lattice.whole + 1) + shape;
    if (this.cache[slot] === state) return this.cache[slot + 1];
    const value = stage.frame.fits(stage.level, shape) ? this.bestMove(stage, shape) : Infinity;
    this.cache[slot] = state;
    this.cache[slot + 1] = value;
    return value;
  }

  private bestMove(stage: Stage, shape: number): number {
    if (stage.isSettled) return 0;
    this.clock.tick();
    const { lattice, levels } = this.space;
    const { level, measure, loopAxes } = stage;
    const { closingAxes } = levels[level];
    const openAxes = ~lattice.fullAxes[shape + stage.frame.reserved[level]];
    let best = (openAxes & closingAxes) === 0 ? this.leave(stage, shape) : Infinity;
    for (let axes = openAxes & loopAxes; axes !== 0; axes &= axes - 1) {
      const { dimension, prime, stride } = lattice.axes[lowestMember(axes)];
      const step = (stage.steps[dimension] ??= this.stepOf(stage, dimension));
      let cost = 0;
      for (const { stream, mayLink } of step.moved) {
        stream.movingDemand(level, shape, dimension, prime, mayLink, this.demand);
        cost += stream.cost(measure, stream.groupsAtRest(level, shape), this.demand);
      }
      if (cost < best) best = Math.min(best, cost + this.from(step.stage, shape + stride));
    }
    return best;
  }

  private leave(stage: Stage, shape: number): number {
    const { frame, level, measure } = stage;
    const { demand } = this;
    let cost = 0;
    if (level === this.space.levels.length - 1) {
      for (const { stream } of stage.resting) {
        demand.words = demand.unserved =
          this.space.lattice.tiles[stream.tensor][stream.shapeInside(stream.child, level, shape)];
        cost += stream.cost(measure, stream.groupsAtRest(level, shape), demand);
      }
      return cost;
    }
    const exit = (stage.exit ??= this.exitOf(stage));
    for (const stream of exit.restless) {
      stream.restlessDemand(shape, demand);
      cost += stream.cost(measure, stream.leastGroups, demand);
    }
    return cost + this.from(exit.stage, shape + frame.placement.spreads[level + 1].shape);
  }

  private stepOf({ frame, measure, level, resting, loopAxes }: Stage, dimension: number): Step {
    const isMoved = ({ stream }: Resting): boolean => has(stream.reuse.plain | stream.reuse.sliding, dimension);
    const unmoved = resting
      .filter((each) => !isMoved(each))
      .map(({ stream, mayLink }) => ({ stream, mayLink: mayLink && !stream.holds }));
    return { moved: resting.filter(isMoved), stage: this.stageOf(frame, measure, level, unmoved, loopAxes) };
  }

  private exitOf({ frame, measure, level, resting }: Stage): Exit {
    const beginning = frame.streams.filter((stream) => stream.child === level);
    const added = beginning
      .filter((stream) => stream.mayRest)
      .map((stream) => ({ stream, mayLink: stream.linkShare > 0 }));
    const restless = beginning.filter((stream) => !stream.mayRest);
    return { restless, stage: this.stageOf(frame, measure, level + 1, [...resting, ...added]) };
  }
}
