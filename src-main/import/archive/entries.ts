/** The members of tar and zip archives, in order. */
import { on } from 'node:events';
import { pipeline, Readable } from 'node:stream';
import { promisify } from 'node:util';
import { extract } from 'tar-stream';
import yauzl from 'yauzl';
import type { Source } from '../source';

export interface Entry {
  name: string;
  type: 'file' | 'directory' | 'other';
  /** Must be read to its end before the next entry is asked for. */
  content: AsyncIterable<Uint8Array>;
}

type OnProgress = (fraction: number) => void;

export async function* tarEntries(source: Source, onProgress: OnProgress): AsyncGenerator<Entry> {
  const members = extract();
  pipeline(Readable.from(source.pieces(onProgress)), members, () => {});
  for await (const member of members) {
    const { name, type } = member.header;
    yield { name, type: type === 'file' || type === 'directory' ? type : 'other', content: member as Entry['content'] };
  }
}

const UNIX_TYPE_SHIFT = 28;
const UNIX_LINK = 0xa;

export async function* zipEntries({ path }: Source, onProgress: OnProgress): AsyncGenerator<Entry> {
  // Names are decoded here, since the library would give up on the whole archive at one unsafe name.
  const options = { lazyEntries: true, decodeStrings: false, autoClose: false };
  const zip = await promisify<string, yauzl.Options, yauzl.ZipFile>(yauzl.open)(path, options);
  const open = promisify<yauzl.Entry, Readable>(zip.openReadStream.bind(zip));
  try {
    const entries = on(zip, 'entry', { close: ['end'] }) as AsyncIterable<[yauzl.Entry]>;
    zip.readEntry();
    for await (const [entry] of entries) {
      const name = entry.fileNameRaw.toString().replaceAll('\\', '/');
      const isLink = entry.externalFileAttributes >>> UNIX_TYPE_SHIFT === UNIX_LINK;
      yield { name, type: name.endsWith('/') ? 'directory' : isLink ? 'other' : 'file', content: await open(entry) };
      onProgress(zip.entriesRead / zip.entryCount);
      zip.readEntry();
    }
  } finally {
    zip.close();
  }
}
