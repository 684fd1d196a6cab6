import { InputError } from '../../src-shared/diagnostic';

const OPTION = '--disable-wasm-trap-handler';
const NO_ADDRESSES = `the addresses for a memory of WebAssembly cannot be reserved. Lift the limit on virtual memory (ulimit -v), or set NODE_OPTIONS=${OPTION}`;

/** A memory reserves all that it may grow to, and so takes that from the others. */
export const areAddressesScarce = (): boolean => process.env.NODE_OPTIONS?.includes(OPTION) ?? false;

/** For what makes such a memory. The command line sets that option by itself, but the library cannot. */
export function reservingAddresses<Result>(make: () => Result): Result {
  try {
    return make();
  } catch (error) {
    throw error instanceof RangeError ? new InputError(NO_ADDRESSES) : error;
  }
}
