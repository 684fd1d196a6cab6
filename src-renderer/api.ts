import type { Bridge, CallName, Calls } from '../src-shared/ipc';

export const bridge = (window as unknown as { warpscope: Bridge }).warpscope;

/** Asks the main process. A failure is thrown with the message that the user should read. */
export async function call<Name extends CallName>(
  name: Name,
  ...args: Parameters<Calls[Name]>
): Promise<ReturnType<Calls[Name]>> {
  const answer = await bridge.call(name, args);
  if ('error' in answer) throw new Error(answer.error);
  return answer.value as ReturnType<Calls[Name]>;
}
