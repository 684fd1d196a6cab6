/**
 * How a run's results and trace are laid out as documents. An application launches a few kernels thousands of times,
 * so what launches have in common is stored, parsed and held in memory once.
 */
import type { Kernel } from '../../src-shared/kernel';
import type { RunContent } from '../../src-shared/run';
import type { ChunkStore } from '../trace/chunks';
import type { KernelTrace, RunTrace, StaticInstruction } from '../trace/model';
import { readDocument, type DocumentWriter } from './documents';

export type Results = Pick<RunContent, 'extras' | 'kernels' | 'layers' | 'levels' | 'search'>;

/** What differs from launch to launch even where the code and the grid are the same. */
type Measurements = Pick<Kernel, 'metrics' | 'extras' | 'stalls' | 'power'>;
type Shape = Omit<Kernel, keyof Measurements | 'details'>;

interface StoredResults extends Omit<Results, 'kernels'> {
  shapes: Shape[];
  kernels: [shape: number, Measurements][];
}

interface StoredTrace extends Omit<RunTrace, 'kernels'> {
  kernels: (Omit<KernelTrace, 'instructions'> & { instructions: string })[];
}

export function writeResults(writer: DocumentWriter, run: Results): string {
  const { extras, layers, levels, search } = run;
  const stored: StoredResults = { extras, layers, levels, search, shapes: [], kernels: [] };
  const shapeNumbers = new Map<string, number>();
  for (const { metrics, extras, stalls, power, ...rest } of run.kernels) {
    const shape = { ...rest, details: undefined };
    const json = JSON.stringify(shape);
    const number = shapeNumbers.get(json) ?? stored.shapes.push(shape) - 1;
    shapeNumbers.set(json, number);
    stored.kernels.push([number, { metrics, extras, stalls, power }]);
  }
  return writer.write(stored);
}

export function readResults(chunks: ChunkStore, key: string): Results {
  const { shapes, kernels, ...rest } = readDocument<StoredResults>(chunks, key);
  return { kernels: kernels.map(([shape, measurements]) => ({ ...shapes[shape], ...measurements })), ...rest };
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
