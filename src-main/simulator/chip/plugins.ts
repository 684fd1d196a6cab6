/** The policies of plug-ins, which run in JavaScript. `../link/policy-calls.ts` passes the calls on. */

export declare function isChosen(key: string, policy: string): boolean;
/** Makes an instance of the plug-in's policy that `key` names, and returns the number by which the calls below know it. */
export declare function makePolicy(key: string, slots: i32): i32;

/** Sets the access that the policy's next call is about. */
export declare function showAccess(
  policy: i32,
  address: f64,
  kind: i32,
  pc: i32,
  sm: i32,
  block: f64,
  warp: i32,
  cycle: i32,
): void;
export declare function inserted(policy: i32, slot: i32): void;
export declare function used(policy: i32, slot: i32): void;
export declare function victim(policy: i32, first: i32, ways: i32): i32;
export declare function bypasses(policy: i32): boolean;
/** Returns how many addresses the prefetcher has asked for. */
export declare function observe(policy: i32, hit: boolean): i32;
export declare function prefetchAddress(policy: i32, position: i32): f64;
export declare function targetOf(policy: i32, piece: i32, count: i32): i32;

export declare function isGreedy(policy: i32): boolean;
export declare function watchesIssues(policy: i32): boolean;
/** `warps` has the fields of `WarpField` for each. */
export declare function pick(policy: i32, warps: StaticArray<f64>, count: i32, afterLast: i32, cycle: i32): i32;
export declare function issued(policy: i32, warp: StaticArray<f64>, cycle: i32): void;
