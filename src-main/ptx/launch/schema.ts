import { z } from 'zod';
import type { Dim3 } from '../../../src-shared/kernel';
import { type Argument, ELEMENT_TYPES, type LaunchFile } from '../../../src-shared/launch-file';

const MAX_BLOCK_THREADS = 1024;
/** The most that any GPU gives a block. */
export const MAX_SHARED_BYTES = 227 * 1024;

const type = z.string().toLowerCase().pipe(z.enum(ELEMENT_TYPES));
/** A number may be written in quotes. */
const unquoted = (value: unknown): unknown =>
  typeof value === 'string' && /^-?\d+(\.\d*)?(e[+-]?\d+)?$/i.test(value.trim()) ? Number(value) : value;
const real = z.preprocess(unquoted, z.number('expected a number'));
const whole = (least: number, most = Number.MAX_SAFE_INTEGER): z.ZodType<number> =>
  z.preprocess(unquoted, z.int().min(least).max(most));
const scalar = z.union([z.number(), z.string(), z.boolean().transform(Number)], 'expected a number');

const initByKind = z.discriminatedUnion(
  'kind',
  [
    z.strictObject({ kind: z.literal('fill'), value: scalar }),
    z.strictObject({ kind: z.literal('iota'), start: real.optional(), step: real.optional() }),
    z.strictObject({ kind: z.literal('random'), seed: whole(1, 0xffffffff), min: real, max: real }),
    z.strictObject({ kind: z.literal('values'), values: z.array(scalar) }),
    z.strictObject({ kind: z.literal('file'), path: z.string() }),
  ],
  'expected fill, iota, random, values or file',
);
const init = z.looseObject({ kind: z.string().toLowerCase() }).pipe(initByKind);

const buffer = z.strictObject({
  // The name becomes that of a file when buffers are written out.
  name: z.string().regex(/^[^\p{C}/\\:*?"<>|]{1,200}$/u, 'expected a name that a file can have'),
  type,
  count: whole(0),
  init: init.optional(),
  symbol: z.string().optional(),
});

const argument: z.ZodType<Argument> = z.lazy(() =>
  z.union(
    [
      z.strictObject({ buffer: z.string(), offset: whole(Number.MIN_SAFE_INTEGER).optional() }),
      z.strictObject({ type, value: scalar }),
      z.strictObject({ fields: z.array(argument) }),
    ],
    `expected { buffer }, { fields } or { type, value }, with a type among ${ELEMENT_TYPES.join(' ')}`,
  ),
);

/** One number, or up to three. */
function dimensions(limits: Dim3): z.ZodType<Dim3> {
  const [x, y, depth] = limits.map((limit) => whole(1, limit));
  return z.preprocess(
    (value) => (typeof unquoted(value) === 'number' ? [value] : value),
    z.tuple([x, y.default(1), depth.default(1)]),
  );
}

const launch = z.strictObject({
  kernel: z.string(),
  grid: dimensions([2 ** 31 - 1, 65535, 65535]),
  block: dimensions([MAX_BLOCK_THREADS, MAX_BLOCK_THREADS, 64]).refine(
    ([x, y, depth]) => x * y * depth <= MAX_BLOCK_THREADS,
    `a block has at most ${MAX_BLOCK_THREADS} threads`,
  ),
  sharedBytes: whole(0, MAX_SHARED_BYTES).optional(),
  registers: whole(0, 255).optional(),
  args: z.array(argument).default([]),
});

/** Keys that it does not know are refused within buffers and launches, where they are likely to be misspellings. */
export const LAUNCH_FILE: z.ZodType<LaunchFile> = z
  .object({
    ptx: z.string().optional(),
    source: z.string().optional(),
    nvccOptions: z.array(z.string()).optional(),
    instructionLimit: whole(1).optional(),
    buffers: z.array(buffer).default([]),
    launches: z.array(launch).min(1, 'expected at least one launch'),
  })
  .refine(({ ptx, source }) => (ptx ?? source) !== undefined, 'expected "ptx", or "source" for a CUDA file');
