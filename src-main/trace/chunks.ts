import { hash } from 'node:crypto';
import { constants, zstdCompressSync, zstdDecompressSync } from 'node:zlib';
import { InputError } from '../../src-shared/diagnostic';
import { CHUNK_WORDS } from './layout';

/** Compressed chunks by content key. */
export interface ChunkStore {
  /** Storing a key again changes nothing. */
  put(key: string, data: Uint8Array): void;
  get(key: string): Uint8Array | undefined;
  /** Makes what was put visible to other threads. */
  flush(): void;
}

/** For runs that are never stored. */
export class MemoryChunkStore implements ChunkStore {
  readonly chunks = new Map<string, Uint8Array>();

  put(key: string, data: Uint8Array): void {
    this.chunks.set(key, data);
  }

  get(key: string): Uint8Array | undefined {
    return this.chunks.get(key);
  }

  flush(): void {}
}

const COMPRESSION = { params: { [constants.ZSTD_c_compressionLevel]: 1 } };
/** One output buffer holds a whole chunk, which saves joining pieces. */
const DECOMPRESSION = { chunkSize: CHUNK_WORDS * 4 + 64 };
/** 132 bits of SHA-256. */
const KEY_LENGTH = 22;

export function chunkKey(words: Int32Array): string {
  return hash('sha256', words, 'base64url').slice(0, KEY_LENGTH);
}

/** Stores the words and returns their key. */
export function putChunk(store: ChunkStore, words: Int32Array): string {
  const key = chunkKey(words);
  store.put(key, zstdCompressSync(words, COMPRESSION));
  return key;
}

export function getChunk(store: ChunkStore, key: string): Int32Array {
  const data = store.get(key);
  if (!data) throw new InputError(`the workspace lacks a part of this run's trace (chunk ${key}); import it again`);
  const bytes = zstdDecompressSync(data, DECOMPRESSION);
  return new Int32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4);
}
