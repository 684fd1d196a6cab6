import { randomBytes } from 'node:crypto';
import type { RunDraft } from '../../src-main/engine';
import { putChunk, type ChunkStore } from '../../src-main/trace/chunks';
import type { Kernel } from '../../src-shared/kernel';

export function kernelNamed(name: string, cycles: number, more: Partial<Kernel> = {}): Kernel {
  return { name, displayName: name, metrics: { cycles }, ...more };
}

export function draftNamed(name: string, more: Partial<RunDraft> = {}): RunDraft {
  return {
    name,
    workload: name,
    format: 'test',
    kind: 'measured',
    status: 'complete',
    metrics: { cycles: 100 },
    kernels: [kernelNamed('add', 100)],
    layers: [],
    levels: [],
    diagnostics: [],
    provenance: { sources: [] },
    ...more,
  };
}

/** Stages chunks of 64 KiB that do not compress, and returns a trace that names them. */
export function stageTrace(chunks: ChunkStore, count: number): NonNullable<RunDraft['trace']> {
  const keys = Array.from({ length: count }, () => putChunk(chunks, new Int32Array(randomBytes(1 << 16).buffer)));
  const header = { name: 'add', grid: [1, 1, 1], block: [32, 1, 1] } as never;
  const instructions = [{ pc: 0, opcode: 'EXIT', destinations: [], sources: [] }];
  return { kind: 'sass', copies: [], kernels: [{ header, instructions, chunks: keys, indexPages: [], blockCount: 1 }] };
}
