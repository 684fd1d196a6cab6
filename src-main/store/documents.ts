/** JSON kept among the chunks, so that it too is compressed, staged, and shared between the runs that have the same. */
import { hash } from 'node:crypto';
import { constants, zstdCompressSync, zstdDecompressSync } from 'node:zlib';
import { InputError } from '../../src-shared/diagnostic';
import type { ChunkStore } from '../trace/chunks';

const COMPRESSION = { params: { [constants.ZSTD_c_compressionLevel]: 1 } };
const KEY_LENGTH = 22;

/** Writes one run's documents, and keeps the keys that the run must adopt. */
export class DocumentWriter {
  readonly keys = new Set<string>();
  /** Launches of one kernel share objects, which need not be serialised again. */
  private readonly keyOfObject = new WeakMap<object, string>();

  constructor(private readonly chunks: ChunkStore) {}

  write(document: object): string {
    const known = this.keyOfObject.get(document);
    if (known) return known;
    const json = Buffer.from(JSON.stringify(document));
    const key = hash('sha256', json, 'base64url').slice(0, KEY_LENGTH);
    if (!this.keys.has(key)) this.chunks.put(key, zstdCompressSync(json, COMPRESSION));
    this.keys.add(key);
    this.keyOfObject.set(document, key);
    return key;
  }
}

export function readDocument<Document>(chunks: ChunkStore, key: string): Document {
  const data = chunks.get(key);
  if (!data) throw new InputError('the run was removed while it was being read');
  return JSON.parse(zstdDecompressSync(data).toString()) as Document;
}
