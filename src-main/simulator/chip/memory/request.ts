import { LineNumbers } from '../../../trace/line-numbers';
import type { Access } from '../../codes';
import { Activity } from '../activity';
import * as plugins from '../plugins';
import { Traffic } from '../traffic';

export const WHOLE_LINE = 15;

/** The numbers of this GPU's lines. */
export const numbers = new LineNumbers();

const NO_TRAFFIC = new Traffic(new Activity(0));

/** An access to one line on its way through the memory system. Its sender fills it in again for the next. */
export class MemoryRequest {
  line: i32 = 0;
  /** The sectors that L2 fetches as well, if it misses. */
  extraSectors: i32 = 0;
  pc: i32 = 0;
  /** How many accesses to global memory its warp has made before. */
  round: i32 = 0;
  block: f64 = 0;
  warp: i32 = 0;
  cycle: i32 = 0;
  /** Of the launch that it counts for. */
  traffic: Traffic = NO_TRAFFIC;

  constructor(
    public kind: Access,
    public sm: i32,
    public cluster: i32,
  ) {}

  /** Makes this a request for another line, on behalf of whoever sent `cause`. */
  follow(cause: MemoryRequest, line: i32): MemoryRequest {
    this.line = line;
    this.pc = cause.pc;
    this.sm = cause.sm;
    this.cluster = cause.cluster;
    this.block = cause.block;
    this.warp = cause.warp;
    this.round = cause.round;
    this.cycle = cause.cycle;
    this.traffic = cause.traffic;
    return this;
  }

  /** Before a call to a plug-in's policy, which it returns. */
  showTo(policy: i32): i32 {
    const address = numbers.addressOf(this.line);
    plugins.showAccess(policy, address, this.kind, this.pc, this.sm, this.block, this.warp, this.cycle);
    return policy;
  }
}
