/**
 * The words of one tensor that flow between two levels that keep it, or to the arithmetic. Every measure is a sum over
 * streams, and a stream's cost follows from two counts: the words that each child takes, and how many of those no
 * neighbour can supply. The bounds here never exceed what the model counts for any completion of the mapping.
 */
import { has, lowestMember, type Term } from '../design';
import { divisorsOf } from '../divisors';
import { WEIGHTLESS } from './measures';
import type { Placement } from './placement';
import { distinctSums, leastPoints, mostEqualSums, productOver, type TensorReuse, type Window } from './tensor-reuse';

export interface Demand {
  words: number;
  unserved: number;
}

/** What a word costs when the parent sends it, when the child takes it in, and when the child hands it to a neighbour. */
interface Rates {
  access: number;
  fill: number;
  peer: number;
}

export class Stream {
  readonly reuse: TensorReuse;
  /** Whether the child keeps a tile from one visit to the next. */
  readonly holds: boolean;
  /** Whether a visit that does not move the tile may be free: the child holds it, or a neighbour with the same one does. */
  readonly mayRest: boolean;
  /** The greatest share of a moved tile's words that neighbours could supply. */
  readonly linkShare: number;
  /** The levels passed on the way whose children's offsets may coincide, depending on the size of the tiles. */
  readonly diagonalLevels: number[] = [];
  /** The fewest accesses of the parent that one word for each child takes. */
  readonly leastGroups: number = 1;
  /** The words that a child must take whatever the loops. */
  readonly compulsoryWords: number;
  /** Links or none, each word that the children take must have come from the parent once. */
  private readonly compulsoryAccesses: number;
  /** Dimensions that spatial loops outside the child deal out. */
  private readonly gapped: number;
  private readonly rates: Rates[] = [];

  constructor(
    readonly placement: Placement,
    readonly tensor: number,
    /** -1 for the arithmetic. */
    readonly child: number,
    readonly parent: number,
  ) {
    const { design, lattice, reuse } = placement.space;
    const { plain, sliding, isRegular, windows } = (this.reuse = reuse[tensor]);
    for (let level = child + 1; level <= parent; level++) {
      const { factors, children } = placement.spreads[level];
      if (children === 1) continue;
      const isDiagonal = isRegular
        ? windows.some(([a, b]) => factors[a.dimension] > 1 && factors[b.dimension] > 1)
        : productOver(sliding, factors) > 1;
      if (isDiagonal) this.diagonalLevels.push(level);
      this.leastGroups *= this.groupsAt(level, undefined, level > child + 1);
    }

    const { factors, children } = placement.spreads[child + 1];
    const hasLinks = children > 1 && !has(design.reuseLimits[child + 1].noLinks, tensor);
    const hasTwins = children > productOver(plain | sliding, factors) || this.diagonalLevels[0] === child + 1;
    this.holds = child >= 0 && !has(design.reuseLimits[child].noTemporalReuse, tensor);
    this.mayRest = this.holds || (hasLinks && hasTwins);
    this.linkShare = hasLinks ? 1 - 1 / productOver(sliding, factors) : 0;

    const own = placement.remainder(child, 0);
    this.gapped = lattice.dimensionsOf(placement.outside(child));
    this.compulsoryWords = child < 0 && !this.mayRest ? lattice.volumes[own] : this.leastPointsOf(child);
    this.compulsoryAccesses =
      this.linkShare > 0
        ? (this.leastPointsOf(child + 1) * this.leastGroups) / this.groupsAt(child + 1, undefined, false)
        : 0;
  }

  /**
   * The groups of a level's children that want the same words, given the shape of their tiles, or the fewest for any
   * shape. Where the children bypass the tensor, link transfers can leave only the largest groups to set the average.
   */
  groupsAt(level: number, childShape: number | undefined, isBypassed: boolean): number {
    const { design, lattice } = this.placement.space;
    const { factors, children } = this.placement.spreads[level];
    if (has(design.reuseLimits[level].noMulticast, this.tensor)) return children;
    const { layouts, spreads } = this.placement;
    const mayFavourLargest = isBypassed && !has(design.reuseLimits[level].noLinks, this.tensor);
    const isOrdinary =
      this.reuse.isRegular && mayFavourLargest && !has(design.reuseLimits[level - 1].noTemporalReuse, this.tensor);
    if (layouts && isOrdinary && this.diagonalLevels.includes(level)) {
      const shape = childShape ?? this.placement.remainder(level - 1, 0);
      return layouts.leastGroups(level, spreads[level], this.tensor, shape, childShape === undefined);
    }
    let groups = productOver(this.reuse.plain, factors);
    for (const [a, b] of this.reuse.windows) {
      const countA = factors[a.dimension];
      const countB = factors[b.dimension];
      if (countA === 1 || countB === 1) {
        groups *= countA * countB;
        continue;
      }
      // Offsets meet most where the steps are equal, which a stride rules out once the other dimension is all spread.
      const isKnown = childShape !== undefined || this.isFinest(level, a, b) || this.isFinest(level, b, a);
      const stepA = isKnown ? a.coefficient * lattice.extent(childShape ?? 0, a.dimension) : 1;
      const stepB = isKnown ? b.coefficient * lattice.extent(childShape ?? 0, b.dimension) : 1;
      groups *= mayFavourLargest
        ? Math.floor((countA * countB) / mostEqualSums(stepA, countA, stepB, countB))
        : distinctSums(stepA, countA, stepB, countB);
    }
    return groups;
  }

  /** `leastGroups`, sharpened for a tile that has not moved since the child and has reached this shape at this level. */
  groupsAtRest(level: number, shape: number): number {
    let groups = this.leastGroups;
    for (const passed of this.diagonalLevels) {
      if (passed > level) break;
      const isBypassed = passed > this.child + 1;
      const childShape = this.shapeInside(passed - 1, level, shape);
      groups *= this.groupsAt(passed, childShape, isBypassed) / this.groupsAt(passed, undefined, isBypassed);
    }
    return groups;
  }

  /** A shape at an outer level without the spatial loops that lie outside an inner one. */
  shapeInside(inner: number, level: number, shape: number): number {
    return shape - this.placement.outside(inner) + this.placement.outside(level);
  }

  /** The greatest share of children that can find their tile at a neighbour's after a move of `distance` in a window. */
  shareAlong([a, b]: Window, childShape: number, distance: number): number {
    if (distance === 0) return 1;
    const { lattice } = this.placement.space;
    const { factors } = this.placement.spreads[this.child + 1];
    const countA = factors[a.dimension];
    const countB = factors[b.dimension];
    const stepA = a.coefficient * lattice.extent(childShape, a.dimension);
    const stepB = b.coefficient * lattice.extent(childShape, b.dimension);
    if (Math.abs(distance) > stepA * (countA - 1) + stepB * (countB - 1)) return 0;
    if (countA > 1 && countB > 1) return 1 - 1 / (countA * countB);
    const steps = Math.abs(distance) / (countA > 1 ? stepA : stepB);
    return Number.isInteger(steps) ? 1 - steps / (countA * countB) : 0;
  }

  /** The least demand of a child that takes its whole tile at every visit, from a shape at the child's own level. */
  restlessDemand(shape: number, into: Demand): void {
    const { lattice } = this.placement.space;
    into.words = lattice.tiles[this.tensor][shape] * lattice.volumes[this.placement.remainder(this.child, shape)];
    into.unserved = into.words * (1 - this.linkShare);
  }

  /**
   * The least demand when the first loop to move the tile is placed around `shape`, along `dimension`, with at least
   * `bound` iterations. Links can serve a child that holds its tile only if that loop comes directly around it.
   * Returns whether they still might.
   */
  movingDemand(
    level: number,
    shape: number,
    dimension: number,
    bound: number,
    mayLink: boolean,
    into: Demand,
  ): boolean {
    const { lattice } = this.placement.space;
    const childShape = this.shapeInside(this.child, level, shape);
    const remainder = this.placement.remainder(level, shape);
    const tile = lattice.tiles[this.tensor][childShape];
    const visits = lattice.volumes[remainder];
    into.words = into.unserved = tile * visits;
    if (has(this.reuse.plain, dimension)) return false;

    const window = this.windowOf(dimension);
    if (!window) {
      into.words = this.compulsoryWords;
      into.unserved = into.words * (1 - this.linkShare);
      return mayLink;
    }
    const [a, b] = window;
    const extentA = lattice.extent(childShape, a.dimension);
    const extentB = lattice.extent(childShape, b.dimension);
    const leftA = lattice.extent(remainder, a.dimension);
    const leftB = lattice.extent(remainder, b.dimension);
    const width = 1 + a.coefficient * (extentA - 1) + b.coefficient * (extentB - 1);
    const distance = (a.dimension === dimension ? a : b).coefficient * lattice.extent(shape, dimension);
    const slide = this.holds ? (tile / width) * Math.min(width, distance) : tile;
    const left = a.dimension === dimension ? leftA : leftB;
    const isAlone = left === leftA * leftB;
    const sliding = (visits * slide * (bound - 1)) / bound;
    // Alone in its window the dimension can at best slide all the way; with the other, touch each point once.
    const perPass = isAlone
      ? tile + (left - 1) * slide
      : (tile / width) * leastPoints(window, extentA * leftA, extentB * leftB, this.gapped);
    into.words = into.unserved = Math.max(sliding, (perPass * visits) / (leftA * leftB));
    if (!mayLink) return false;

    const share = this.shareAlong(window, childShape, distance);
    const laterMovesDiffer =
      !isAlone || (divisorsOf(left).length > 2 && this.isWithinReach(window, childShape, distance));
    if (share === 0 && !(slide === tile && laterMovesDiffer)) return false;
    into.unserved = Math.max(sliding * (1 - share), into.words * (1 - this.linkShare));
    return true;
  }

  /** What a demand adds to a measure, where one word for each child takes `groups` accesses of the parent. */
  cost(measure: number, groups: number, { words, unserved }: Demand): number {
    const { access, fill, peer } = this.ratesOf(measure);
    if (unserved >= words) return Math.floor(Math.max(words * groups, this.compulsoryAccesses)) * access + words * fill;
    // The model shares the words that links carry among all used instances of the parent, and rounds the result.
    const parents = this.placement.usedInstances(this.child + 1);
    const handedOn = this.diagonalLevels[0] === this.child + 1 ? 0 : peer;
    const saving = Math.max(0, access * groups + fill - (fill + handedOn) / parents);
    const linked = words * (access * groups + fill) - (words - unserved) * saving;
    return Math.max(linked, this.compulsoryAccesses * access + (words * fill) / parents) - access - fill - peer;
  }

  leastCost(measure: number): number {
    const words = this.compulsoryWords;
    return this.cost(measure, this.leastGroups, { words, unserved: words * (1 - this.linkShare) });
  }

  counts(measure: number): boolean {
    const { access, fill } = this.ratesOf(measure);
    return access + fill > 0;
  }

  windowOf(dimension: number): Window | undefined {
    for (const window of this.reuse.windows)
      if (window[0].dimension === dimension || window[1].dimension === dimension) return window;
    return undefined;
  }

  /** The fewest points that an instance of a level touches. */
  private leastPointsOf(level: number): number {
    const { lattice } = this.placement.space;
    const own = this.placement.remainder(level, 0);
    const gapped = lattice.dimensionsOf(this.placement.outside(level));
    let points = 1;
    for (let rest = this.reuse.plain; rest !== 0; rest &= rest - 1) points *= lattice.extent(own, lowestMember(rest));
    for (const window of this.reuse.windows) {
      points *= leastPoints(
        window,
        lattice.extent(own, window[0].dimension),
        lattice.extent(own, window[1].dimension),
        gapped,
      );
    }
    return points;
  }

  /** Whether a term's step among a level's children must be its coefficient, and divide the other term's. */
  private isFinest(level: number, term: Term, other: Term): boolean {
    const inside = this.placement.space.lattice.extent(this.placement.remainder(level - 1, 0), term.dimension);
    return inside === 1 && other.coefficient % term.coefficient === 0;
  }

  private isWithinReach(window: Window, childShape: number, distance: number): boolean {
    const { lattice } = this.placement.space;
    const { factors } = this.placement.spreads[this.child + 1];
    let reach = 0;
    for (const { dimension, coefficient } of window)
      reach += coefficient * lattice.extent(childShape, dimension) * (factors[dimension] - 1);
    return distance <= reach;
  }

  private ratesOf(measure: number): Rates {
    return (this.rates[measure] ??= this.weigh(measure));
  }

  private weigh(index: number): Rates {
    const { placement, tensor, child, parent } = this;
    const measure = placement.space.measures[index];
    const outer = measure.weigh(parent, tensor, placement.usedInstances(parent));
    const inner = child < 0 ? WEIGHTLESS : measure.weigh(child, tensor, placement.usedInstances(child));
    const { isReadWrite } = placement.space.design.problem.tensors[tensor];
    return { access: outer.read + (isReadWrite ? outer.update : 0), fill: inner.fill, peer: inner.read };
  }
}
