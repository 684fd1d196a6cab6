/** Documents are kept among the chunks, so that they too are compressed, staged, and shared between runs. */
import { hash } from 'node:crypto';
import { constants, zstdCompressSync, zstdDecompressSync } from 'node:zlib';
import { InputError } from '../../src-shared/diagnostic';
import type { ChunkStore } from '../trace/chunks';

const COMPRESSION = { params: { [constants.ZSTD_c_compressionLevel]: 1 } };
/** An output buffer this many times the input mostly holds a whole document, which saves joining pieces. */
const USUAL_RATIO = 8;
const KEY_LENGTH = 22;

/** Writes one run's documents, and keeps the keys that the run must adopt. */
export class DocumentWriter {
  readonly keys = new Set<string>();
  /** Launches of one kernel share objects, which need not be serialised again. */
  private readonly keyOfObject = new WeakMap<object, string>();

  constructor(private readonly chunks: ChunkStore) {}

  write(document: object): string {
    const key = this.keyOfObject.get(document) ?? this.writeBytes(Buffer.from(JSON.stringify(document)));
    this.keyOfObject.set(document, key);
    return key;
  }

  writeNumbers(numbers: number[]): string {
    return this.writeBytes(new Uint8Array(new Float64Array(numbers).buffer));
  }

  private writeBytes(bytes: Uint8Array): string {
    const key = hash('sha256', bytes, 'base64url').slice(0, KEY_LENGTH);
    if (!this.keys.has(key)) this.chunks.put(key, zstdCompressSync(bytes, COMPRESSION));
    this.keys.add(key);
    return key;
  }
}

function readBytes(chunks: ChunkStore, key: string): Buffer {
  const data = chunks.get(key);
  if (!data) throw new InputError('the run was removed while it was being read');
  return zstdDecompressSync(data, { chunkSize: Math.max(constants.Z_DEFAULT_CHUNK, USUAL_RATIO * data.length) });
}

export function readDocument<Document>(chunks: ChunkStore, key: string): Document {
  return JSON.parse(readBytes(chunks, key).toString()) as Document;
}

export function readNumbers(chunks: ChunkStore, key: string): Float64Array {
  // The copy starts on a multiple of 8, which a pooled buffer need not.
  return new Float64Array(new Uint8Array(readBytes(chunks, key)).buffer);
}
