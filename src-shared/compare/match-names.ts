/**
 * Decides which spellings name the same kernel. Names start out together by their bare function name, and are
 * parted only on evidence, since a tool may leave out template arguments, parameters or namespaces.
 */
import { canonicalTypes, type KernelName, parseKernelName } from '../kernel-name';

export interface Spelling {
  run: number;
  text: string;
}

interface Parsed extends Spelling, KernelName {}

interface Distinction {
  /** Undefined where the spelling lacks this part. */
  keyOf(name: Parsed): string | undefined;
  /** Tools disagree on this part, so it is used only to part two kernels of one run. */
  unreliable: boolean;
}

const DISTINCTIONS: Distinction[] = [
  { keyOf: (name) => name.templateArguments && canonicalTypes(name.templateArguments), unreliable: false },
  { keyOf: (name) => name.parameters && canonicalTypes(name.parameters), unreliable: true },
  { keyOf: (name) => name.scope, unreliable: true },
  { keyOf: (name) => name.text, unreliable: true },
];

function runsOf(names: Parsed[]): Set<number> {
  return new Set(names.map((name) => name.run));
}

function part(names: Parsed[], distinction: Distinction): Parsed[][] {
  const runs = runsOf(names);
  if (names.length === 1 || (distinction.unreliable && runs.size === names.length)) return [names];
  const parts = Map.groupBy(names, (name) => distinction.keyOf(name));
  if (runs.size === 1) return [...parts.values()];
  if (parts.has(undefined)) return [names];
  if (!distinction.unreliable) return [...parts.values()];
  const stillMatched = runsOf([...parts.values()].filter((members) => runsOf(members).size > 1).flat());
  return stillMatched.size === runs.size ? [...parts.values()] : [names];
}

/** Sorts the distinct spellings of each run into kernels. */
export function matchNames(spellings: Spelling[]): Spelling[][] {
  const parsed = new Map<string, KernelName>();
  for (const { text } of spellings) if (!parsed.has(text)) parsed.set(text, parseKernelName(text));
  const names = spellings.map((spelling) => ({ ...spelling, ...parsed.get(spelling.text) }) as Parsed);
  return DISTINCTIONS.reduce(
    (kernels, distinction) => kernels.flatMap((members) => part(members, distinction)),
    [...Map.groupBy(names, (name) => name.base).values()],
  );
}
