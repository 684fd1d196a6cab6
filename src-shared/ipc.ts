/** Everything that passes between the window and the main process. */

/** What the window may ask for. */
export interface Calls {
  version(): string;
}

export type CallName = keyof Calls;

/** What the preload script puts on `window.warpscope`. */
export interface Bridge {
  call(name: CallName, args: unknown[]): Promise<unknown>;
}

export const CALL_CHANNEL = 'warpscope:call';
