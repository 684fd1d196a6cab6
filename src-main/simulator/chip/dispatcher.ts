/** What the chip tells the dispatcher, which runs in JavaScript, about resident blocks. */
import type { Block } from './core/block';

/** Queues more of a warp's records, if it has any. Returns whether the whole block has now been given. */
export declare function supply(block: Block, warp: i32): boolean;
export declare function blockEnded(block: Block, startCycle: i32, endCycle: i32, warpCycles: f64): void;
export declare function barrierStuck(block: Block, operationIndex: i32): void;
