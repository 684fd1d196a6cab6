/** The known failures of `resources/failures.json`. */
import { readFileSync } from 'node:fs';
import { resourcePath } from '../../runtime/paths';

/** Regular expressions, all of which must hold. */
export interface Evidence {
  /** Each matches some line. The first marks the place of the failure. */
  lines?: string[];
  /** Each matches a function in some backtrace, so that prose about a failure is not taken for it. */
  frames?: string[];
  /** Matches a function that calls itself. */
  recursion?: string;
  /** Matches a line that is printed again and again, with nothing but blank lines in between. */
  repeatedLine?: string;
  /** None matches any line. */
  without?: string[];
}

export interface Signature {
  code: string;
  cause: string;
  trust: string;
  advice: string;
  url: string;
  /** Any one of these identifies the failure. */
  evidence: Evidence[];
}

let signatures: Signature[] | undefined;

export function loadSignatures(): Signature[] {
  return (signatures ??= JSON.parse(readFileSync(resourcePath('failures.json'), 'utf8')) as Signature[]);
}
