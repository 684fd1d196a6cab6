import { text } from 'node:stream/consumers';
import { limitedPieces, openFile } from '../../import/source';

const MAX_MEGABYTES = 1;

/** A configuration file's text. */
export async function readSmallText(path: string): Promise<string> {
  return text(limitedPieces(await openFile(path), MAX_MEGABYTES, 'a GPU configuration'));
}
