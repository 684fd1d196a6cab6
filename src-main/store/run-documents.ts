/**
 * How a run's results and trace are laid out as documents. An application launches a few kernels thousands of times,
 * so what launches have in common is stored, parsed and held in memory once.
 */
import { entryOf } from '../../src-shared/collections';
import type { Kernel } from '../../src-shared/kernel';
import type { RunContent } from '../../src-shared/run';
import type { ChunkStore } from '../trace/chunks';
import type { KernelTrace, RunTrace, StaticInstruction } from '../trace/model';
import { readDocument, readNumbers, type DocumentWriter } from './documents';

export type Results = Pick<RunContent, 'extras' | 'kernels' | 'layers' | 'levels' | 'search'>;

/** A launch's tables of numbers, which differ even where the code and the grid are the same. */
const TABLES = ['metrics', 'stalls', 'power'] as const;

/** All of a launch but the values in its tables and extras. Those follow one another in `numbers`, in this order. */
interface Shape {
  common: Omit<Kernel, (typeof TABLES)[number] | 'extras' | 'details'>;
  tables: [table: (typeof TABLES)[number], keys: string[]][];
  extras?: [name: string, unit?: string][];
}

interface StoredResults extends Omit<Results, 'kernels'> {
  shapes: Shape[];
  /** Each launch's position in `shapes`. */
  launches: number[];
  numbers: string;
}

interface StoredTrace extends Omit<RunTrace, 'kernels'> {
  kernels: (Omit<KernelTrace, 'instructions'> & { instructions: string })[];
}

/** Moves the launch's values to `numbers`. */
function shapeOf(kernel: Kernel, numbers: number[]): Shape {
  const common = {
    ...kernel,
    metrics: undefined,
    stalls: undefined,
    power: undefined,
    extras: undefined,
    details: undefined,
  };
  const tables = TABLES.flatMap((table): Shape['tables'] => {
    const values: Partial<Record<string, number>> | undefined = kernel[table];
    if (!values) return [];
    const keys = Object.keys(values).filter((key) => Number.isFinite(values[key]));
    for (const key of keys) numbers.push(values[key] as number);
    return [[table, keys]];
  });
  if (!kernel.extras) return { common, tables };
  const extras = Object.entries(kernel.extras);
  for (const [, { value }] of extras) numbers.push(value);
  return { common, tables, extras: extras.map(([name, { unit }]) => (unit === undefined ? [name] : [name, unit])) };
}

export function writeResults(writer: DocumentWriter, { extras, kernels, layers, levels, search }: Results): string {
  const numbers: number[] = [];
  const shapes: Shape[] = [];
  const positions = new Map<string, number>();
  const launches = kernels.map((kernel) => {
    const shape = shapeOf(kernel, numbers);
    return entryOf(positions, JSON.stringify(shape), () => shapes.push(shape) - 1);
  });
  const stored: StoredResults = {
    extras,
    layers,
    levels,
    search,
    shapes,
    launches,
    numbers: writer.writeNumbers(numbers),
  };
  return writer.write(stored);
}

/** Copying a blank table is much faster than adding keys one by one, and keeps a key such as `__proto__` a key. */
function launchMaker({ common, tables, extras }: Shape, next: () => number): () => Kernel {
  const blanks = tables.map(([, keys]) => Object.fromEntries(keys.map((key) => [key, 0])));
  return () => {
    const kernel = { ...common } as Kernel;
    tables.forEach(([table, keys], at) => {
      const values = (kernel[table] = { ...blanks[at] });
      for (const key of keys) values[key] = next();
    });
    if (extras) kernel.extras = Object.fromEntries(extras.map(([name, unit]) => [name, { value: next(), unit }]));
    return kernel;
  };
}

/** V8 keeps a small integer in the object itself, but allocates a box for the same value read as a double. */
function unboxed(value: number): number {
  return (value | 0) === value ? value | 0 : value;
}

export function readResults(chunks: ChunkStore, key: string): Results {
  const { shapes, launches, numbers: numbersKey, ...rest } = readDocument<StoredResults>(chunks, key);
  const numbers = readNumbers(chunks, numbersKey);
  let at = 0;
  const makers = shapes.map((shape) => launchMaker(shape, () => unboxed(numbers[at++])));
  return { kernels: launches.map((shape) => makers[shape]()), ...rest };
}

export function writeTrace(writer: DocumentWriter, trace: RunTrace): string {
  const kernels = trace.kernels.map((kernel) => ({ ...kernel, instructions: writer.write(kernel.instructions) }));
  for (const kernel of kernels) for (const key of kernel.chunks) writer.keys.add(key);
  return writer.write({ ...trace, kernels } satisfies StoredTrace);
}

export function readTrace(chunks: ChunkStore, key: string): RunTrace {
  const stored = readDocument<StoredTrace>(chunks, key);
  const code = new Map<string, StaticInstruction[]>();
  const kernels = stored.kernels.map((kernel) => {
    const instructions =
      code.get(kernel.instructions) ?? readDocument<StaticInstruction[]>(chunks, kernel.instructions);
    code.set(kernel.instructions, instructions);
    return { ...kernel, instructions };
  });
  return { ...stored, kernels };
}
