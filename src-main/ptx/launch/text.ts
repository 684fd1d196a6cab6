import { InputError } from '../../../src-shared/diagnostic';
import { openSource } from '../../import/source';

/** Whole libraries of kernels are some tens of MiB. */
export const MAX_PTX_BYTES = 128 << 20;

/** Of a plain or compressed file. Every line ends in `\n`. */
export async function readText(path: string, maxBytes: number): Promise<string> {
  const pieces: Buffer[] = [];
  let bytes = 0;
  for await (const piece of (await openSource(path)).pieces()) {
    bytes += piece.length;
    if (bytes > maxBytes) throw new InputError(`the file is over the limit of ${maxBytes >> 20} MiB`, { file: path });
    pieces.push(Buffer.from(piece));
  }
  return new TextDecoder().decode(Buffer.concat(pieces)).replace(/\r\n?/g, '\n');
}
