/** Runs a user's program and saves what it prints. The program writes straight to the log, so no crash loses a line. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  appendFileSync,
  closeSync,
  fstatSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  readdirSync,
  readSync,
  rmSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { getSystemErrorMessage } from 'node:util';
import { InputError } from '../../../src-shared/diagnostic';
import { invocationOf, lineBufferedEnvironment, type RecordRequest } from './invocation';

export interface ProgramEnd {
  exitCode: number | null;
  signal: NodeJS.Signals | null;
}

export interface Recording {
  log: string;
  /** False where the machine has no stdbuf: a crash then loses what the program had not flushed. */
  lineBuffered: boolean;
  ended: Promise<ProgramEnd>;
  signal(signal: NodeJS.Signals): void;
}

const ECHO_INTERVAL_MS = 100;
/** A memory trace comes faster than a terminal can show it, so the echo skips ahead. */
const MOST_ECHOED_BYTES = 64 * 1024;

/** Returns what passes on the bytes that the file has gained since the last call. */
function follower(file: number, echo: (bytes: Uint8Array) => void): () => void {
  let position = 0;
  return () => {
    const { size } = fstatSync(file);
    const bytes = Buffer.alloc(Math.min(Math.max(size - position, 0), MOST_ECHOED_BYTES));
    readSync(file, bytes, { position: size - bytes.length });
    if (size - position > bytes.length) echo(Buffer.from('\n[…]\n'));
    position = size;
    if (bytes.length > 0) echo(bytes);
  };
}

/** In the words of gdb and GNU time, so that the log is diagnosed alike whenever it is read. */
function epitaph({ exitCode, signal }: ProgramEnd): string | undefined {
  if (signal) return `Program terminated with signal ${signal}`;
  return exitCode ? `Command exited with non-zero status ${exitCode}` : undefined;
}

export async function startRecording(request: RecordRequest, echo?: (bytes: Uint8Array) => void): Promise<Recording> {
  const { folder } = request;
  const log = join(folder, 'output.log');
  const scratch = mkdtempSync(join(tmpdir(), 'warpscope-record-'));
  const removeScratch = (): void => rmSync(scratch, { recursive: true });
  try {
    const lineBuffered = lineBufferedEnvironment();
    const { program, args, env } = invocationOf(request, lineBuffered ?? process.env, scratch);
    const created = mkdirSync(folder, { recursive: true });
    if (readdirSync(folder).length > 0)
      throw new InputError('a recording needs a new or empty folder', { file: folder });
    const file = openSync(log, 'a+');
    const child = spawn(program, args, { env, stdio: ['inherit', file, file] });
    await once(child, 'spawn').catch(({ errno = -1 }: NodeJS.ErrnoException) => {
      closeSync(file);
      rmSync(created ?? log, { recursive: true });
      throw new InputError(`cannot start it: ${getSystemErrorMessage(errno)}`, { file: program });
    });
    const catchUp = echo && follower(file, echo);
    const timer = catchUp && setInterval(catchUp, ECHO_INTERVAL_MS);
    const ended = once(child, 'exit').then(() => {
      const end = { exitCode: child.exitCode, signal: child.signalCode };
      clearInterval(timer);
      catchUp?.();
      if (epitaph(end)) appendFileSync(file, `\n${epitaph(end)}\n`);
      closeSync(file);
      removeScratch();
      return end;
    });
    return { log, lineBuffered: lineBuffered !== undefined, ended, signal: (signal) => void child.kill(signal) };
  } catch (error) {
    removeScratch();
    throw error;
  }
}
