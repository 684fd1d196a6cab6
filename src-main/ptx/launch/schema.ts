import { z } from 'zod';
import type { Dim3 } from '../../../src-shared/kernel';
import { type Argument, ELEMENT_TYPES, type LaunchFile } from '../../../src-shared/launch-file';

const MAX_BLOCK_THREADS = 1024;
/** The most that any GPU gives a block. */
export const MAX_SHARED_BYTES = 227 * 1024;

const type = z.string().toLowerCase().pipe(z.enum(ELEMENT_TYPES));
const real = z.union(
  [
    z.number(),
    z
      .string()
      .regex(/^-?\d+$/)
      .transform(Number),
  ],
  'expected a number',
);
const scalar = z.union([z.number(), z.string(), z.boolean().transform(Number)], 'expected a number');

const init = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('fill'), value: scalar }),
  z.strictObject({ kind: z.literal('iota'), start: real.optional(), step: real.optional() }),
  z.strictObject({ kind: z.literal('random'), seed: z.int().min(1).max(0xffffffff), min: real, max: real }),
  z.strictObject({ kind: z.literal('values'), values: z.array(scalar) }),
  z.strictObject({ kind: z.literal('file'), path: z.string() }),
]);

const buffer = z.strictObject({
  // The name becomes that of a file when buffers are written out.
  name: z.string().regex(/^[^\p{C}/\\:*?"<>|]{1,200}$/u, 'expected a name that a file can have'),
  type,
  count: z.int().min(0),
  init: init.optional(),
  symbol: z.string().optional(),
});

const argument: z.ZodType<Argument> = z.lazy(() =>
  z.union(
    [
      z.strictObject({ buffer: z.string(), offset: z.int().optional() }),
      z.strictObject({ type, value: scalar }),
      z.strictObject({ fields: z.array(argument) }),
    ],
    `expected { buffer }, { fields } or { type, value }, with a type among ${ELEMENT_TYPES.join(' ')}`,
  ),
);

/** One number, or up to three. */
function dimensions(limits: Dim3): z.ZodType<Dim3> {
  const [x, y, depth] = limits.map((limit) => z.int().min(1).max(limit));
  return z.preprocess(
    (value) => (typeof value === 'number' ? [value] : value),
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
  sharedBytes: z.int().min(0).max(MAX_SHARED_BYTES).optional(),
  registers: z.int().min(0).max(255).optional(),
  args: z.array(argument).default([]),
});

/** Keys that it does not know are refused within buffers and launches, where they are likely to be misspellings. */
export const LAUNCH_FILE: z.ZodType<LaunchFile> = z
  .object({
    ptx: z.string().optional(),
    source: z.string().optional(),
    nvccOptions: z.array(z.string()).optional(),
    instructionLimit: z.int().min(1).optional(),
    buffers: z.array(buffer).default([]),
    launches: z.array(launch).min(1, 'expected at least one launch'),
  })
  .refine(({ ptx, source }) => (ptx ?? source) !== undefined, 'expected "ptx", or "source" for a CUDA file');
