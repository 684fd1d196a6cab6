/** List scheduling of one block: long chains and loads go first, for as long as there are registers to spare. */
import type { Value } from '../program/model';
import { dependencesOf, latencyOf, type Vertex } from './dependences';
import { countBy, type Node } from './operation';

/** How far ahead of the oldest unplaced instruction the scheduler looks, which keeps its time linear. */
const WINDOW = 256;

interface Candidate extends Vertex {
  /** Cycles from its issue to the end of the block, along the longest chain. */
  height: number;
  readyCycle: number;
}

/** Counts the registers that hold values which are made and used up within the block. */
class Pressure {
  live = 0;
  private readonly readsLeft: Map<Value, number>;
  private readonly made = new Set<Value>();

  constructor(
    nodes: Node[],
    private readonly isLocal: (value: Value) => boolean,
  ) {
    this.readsLeft = countBy(nodes.flatMap(({ reads }) => reads));
  }

  growth({ reads, writes }: Node): number {
    let growth = 0;
    for (const value of writes) if (value > 0 && this.isLocal(value) && !this.made.has(value)) growth++;
    for (const value of reads) if (this.made.has(value) && this.readsLeft.get(value) === 1) growth--;
    return growth;
  }

  place({ reads, writes }: Node): void {
    for (const value of writes) if (value > 0 && this.isLocal(value)) this.made.add(value);
    for (const value of reads) this.readsLeft.set(value, (this.readsLeft.get(value) ?? 0) - 1);
    for (const value of [...reads, ...writes]) if (!this.readsLeft.get(value)) this.made.delete(value);
    this.live = this.made.size;
  }
}

export function schedule(nodes: Node[], spareRegisters: number, isLocal: (value: Value) => boolean): Node[] {
  const candidates = dependencesOf(nodes).map((vertex) => Object.assign(vertex, { height: 0, readyCycle: 0 }));
  for (const candidate of candidates.toReversed()) {
    candidate.height = latencyOf(candidate.node);
    for (const [next, cycles] of candidate.successors)
      candidate.height = Math.max(candidate.height, cycles + (next as Candidate).height);
  }
  const pressure = new Pressure(nodes, isLocal);
  const window = candidates.slice(0, WINDOW);
  const order: Node[] = [];
  for (let cycle = 0; window.length > 0; cycle++) {
    // The oldest is always ready, and the source's own order is what the registers were counted for.
    let best = 0;
    for (let at = 1; at < window.length; at++) {
      const candidate = window[at];
      if (candidate.waitingFor > 0) continue;
      const sooner = Math.max(window[best].readyCycle, cycle) - Math.max(candidate.readyCycle, cycle);
      if ((sooner || candidate.height - window[best].height) <= 0) continue;
      const growth = pressure.growth(candidate.node);
      if (growth <= 0 || pressure.live + growth <= spareRegisters) best = at;
    }
    const [{ node, successors, readyCycle }] = window.splice(best, 1);
    cycle = Math.max(cycle, readyCycle);
    for (const [next, cycles] of successors as [Candidate, number][]) {
      next.waitingFor--;
      next.readyCycle = Math.max(next.readyCycle, cycle + cycles);
    }
    pressure.place(node);
    if (order.push(node) + WINDOW <= candidates.length) window.push(candidates[order.length + WINDOW - 1]);
  }
  return order;
}
