/** Failures as the user reads them, and as they cross from one thread or process to another. */
import { getSystemErrorMessage } from 'node:util';
import { InputError, type Place } from '../../src-shared/diagnostic';
import { explainStoreFailure } from '../store/database';

export type PlainFailure = { reason: string; place: Place } | { message: string; stack?: string };

/** What the workspace's file or the operating system refused is the user's to mend, so it becomes an `InputError`. */
export function explainFailure(error: unknown, workspacePath: string): unknown {
  const { errno, syscall, path } = Object(error) as NodeJS.ErrnoException;
  if (syscall && errno && errno < 0) return new InputError(getSystemErrorMessage(errno), { file: path });
  return explainStoreFailure(error, workspacePath);
}

export function toPlainFailure(error: unknown): PlainFailure {
  if (error instanceof InputError) return { reason: error.reason, place: error.place };
  return error instanceof Error ? { message: error.message, stack: error.stack } : { message: String(error) };
}

export function fromPlainFailure(failure: PlainFailure): Error {
  return 'reason' in failure ? new InputError(failure.reason, failure.place) : Object.assign(new Error(), failure);
}
