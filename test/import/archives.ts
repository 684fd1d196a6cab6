import { buffer } from 'node:stream/consumers';
import { crc32 } from 'node:zlib';
import { pack } from 'tar-stream';

export function tar(files) {
  const archive = pack();
  for (const [name, content] of Object.entries(files)) archive.entry({ name }, content);
  archive.entry({ name: 'link', type: 'symlink', linkname: '..' });
  archive.finalize();
  return buffer(archive);
}

export function zip(files) {
  const words = (...values) => Buffer.from(Uint32Array.from(values).buffer);
  const [members, directory] = [[], []];
  for (const [name, content] of Object.entries(files)) {
    const [path, data] = [Buffer.from(name), Buffer.from(content)];
    const common = Buffer.concat([
      Buffer.from([20, 0]),
      words(0, 0, crc32(data), data.length, data.length, path.length),
    ]);
    const offset = Buffer.concat(members).length;
    directory.push(words(0x02014b50), Buffer.from([20, 0]), common, Buffer.alloc(10), words(offset), path);
    members.push(words(0x04034b50), common, path, data);
  }
  const [body, index, count] = [Buffer.concat(members), Buffer.concat(directory), Object.keys(files).length];
  return Buffer.concat([
    body,
    index,
    words(0x06054b50, 0, count * 0x10001, index.length, body.length),
    Buffer.alloc(2),
  ]);
}
