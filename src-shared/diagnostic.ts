/** Something that was skipped, cut short, assumed or crashed. */
export interface Diagnostic {
  severity: 'error' | 'warning' | 'info';
  /** Stable, in kebab case, for scripts. */
  code: string;
  message: string;
  /** What to do about it. */
  advice?: string;
  /** After a crash: whether the results that came before it hold. */
  trust?: string;
  file?: string;
  line?: number;
  /** The file's lines around `line`, kept because the file may be gone when they are read. */
  excerpt?: { firstLine: number; lines: string[] };
  /** The top of a backtrace, with recursion folded. */
  frames?: string[];
  url?: string;
}

export interface Place {
  file?: string;
  line?: number;
}

/** "file:line: cause", with as much of the place as is known. */
export function located(cause: string, { file, line }: Place): string {
  const place = file === undefined ? line && `line ${line}` : line ? `${file}:${line}` : file;
  return place ? `${place}: ${cause}` : cause;
}

/** A fault in what the user gave. Its message is shown as it is, with no stack trace. */
export class InputError extends Error {
  override readonly name = 'InputError';

  constructor(
    readonly reason: string,
    readonly place: Place = {},
  ) {
    super(located(reason, place));
  }
}
