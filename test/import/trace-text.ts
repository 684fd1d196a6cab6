import { join } from 'node:path';
import { importPaths } from '../../src-main/import/import-paths';
import { KernelReader } from '../../src-main/trace/kernel-reader';
import { joinAddress } from '../../src-main/trace/bits';
import { ADDRESS_BULK } from '../../src-main/trace/layout';
import { WarpCursor } from '../../src-main/trace/warp-cursor';
import { newContext, tree } from './reading';

function bulkOf({ addressForm, words, addressAt }) {
  if (addressForm !== ADDRESS_BULK) return {};
  const [mbarrier, bytes, length, ...halves] = words.subarray(addressAt);
  const pieces = Array.from({ length }, (_, at) => joinAddress(halves[2 * at], halves[2 * at + 1]));
  return { mbarrier, bytes, pieces };
}

export const header = (version, blocks = 1, threads = 32) =>
  `-kernel name = k\n-grid dim = (${blocks},1,1)\n-block dim = (${threads},1,1)\n-accelsim tracer version = ${version}\n\n`;

export const grouped = (lines, version = 5) =>
  `${header(version)}#BEGIN_TB\nthread block = 0,0,0\nwarp = 0\ninsts = ${lines.length}\n${lines.join('\n')}\n#END_TB\n`;

/** The run, and every record of its first kernel as it comes back out of the packed trace. */
export async function read(content) {
  const context = newContext();
  const { drafts, failures } = await importPaths({ paths: [join(tree({ file: content }), 'file')] }, context);
  if (failures.length > 0) throw failures[0];
  const [trace] = drafts[0].trace.kernels;
  const reader = new KernelReader(trace, context.chunks);
  const [cursor, addresses, records] = [new WarpCursor(), new Float64Array(32), []];
  for (let block = reader.nextBlock(); block; block = reader.nextBlock()) {
    for (let entry = block.start; entry < block.end;) {
      entry = cursor.open(reader, block, entry);
      while (cursor.next()) {
        const { pc } = trace.instructions[cursor.index];
        const lanes = [...addresses.subarray(0, cursor.addresses(addresses))];
        records.push({
          block: block.x,
          warp: cursor.warp,
          pc,
          mask: cursor.mask >>> 0,
          addresses: lanes,
          ...bulkOf(cursor),
        });
      }
    }
  }
  return { run: drafts[0], trace, records };
}
