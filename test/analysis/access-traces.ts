import { MemoryChunkStore } from '../../src-main/trace/chunks';
import { KernelWriter } from '../../src-main/trace/kernel-writer';

export const BASE = 0x7f00_0000_0000;
const WORD = 2 ** 32;

export function newContext() {
  return { chunks: new MemoryChunkStore(), progress() {}, isCancelled: () => false };
}

/** A writer whose static instruction number i has `opcodes[i]` and PC 16 × i. */
export function newWriter(chunks, opcodes, { name = 'kernel', blocks = 1 } = {}) {
  const shape = { grid: [blocks, 1, 1], block: [256, 1, 1], sharedBytes: 0, registers: 16, architecture: 90 };
  const windows = { sharedBase: 0x7e00_0000_0000, localBase: 0x7d00_0000_0000 };
  const writer = new KernelWriter({ name, ...shape, ...windows, stream: '0', operandsComplete: true }, chunks);
  opcodes.forEach((opcode, index) => writer.define({ pc: index * 16, opcode, destinations: [], sources: [] }));
  return writer;
}

export function addStrided(warp, index, address, stride) {
  warp.addStrided(index, -1, address % WORD, Math.floor(address / WORD), stride);
}

/** `addresses` has one entry for each lane; an inactive lane's is undefined. */
export function addLanes(warp, index, addresses) {
  const mask = addresses.reduce((bits, address, lane) => (address === undefined ? bits : bits | (1 << lane)), 0);
  const low = Uint32Array.from(addresses, (address) => address % WORD);
  const high = Uint32Array.from(addresses, (address) => address / WORD);
  warp.addLanes(index, mask, low, high);
}

export function traceOf(...writers) {
  return { kind: 'sass', kernels: writers.map((writer) => writer.finish()), copies: [] };
}
