import { test } from 'vitest';
import { analyseMemory, heatMap } from '../../src-main/analysis';
import { addStrided, BASE, newContext, newWriter, traceOf } from '../analysis/access-traces';

function timed(label, action) {
  const start = process.cpuUsage();
  const result = action();
  const { user, system } = process.cpuUsage(start);
  const sampled = result.samplingRate ?? result.reuse.samplingRate;
  console.log(`${label}: ${Math.round((user + system) / 1000)} ms of CPU, 1 in ${1 / sampled} sampled`);
  return result;
}

test('memory analysis of 40 million instructions, a quarter of them global requests', () => {
  const context = newContext();
  const [blocks, warps, turns] = [5000, 8, 125];
  const writer = newWriter(context.chunks, ['LDG.E', 'STG.E', 'FFMA'], { blocks });
  for (let block = 0; block < blocks; block++) {
    for (let warp = 0; warp < warps; warp++) {
      const stream = writer.warp(block, warp);
      for (let turn = 0; turn < turns; turn++) {
        addStrided(stream, 0, BASE + ((block * warps + warp) * turns + turn) * 128, 4);
        addStrided(stream, 1, 2 * BASE + (block * 32 + warp) * 4 + turn * 2 ** 21, 65_536);
        for (let i = 0; i < 6; i++) stream.add(2, -1);
      }
    }
    writer.endBlocks();
  }
  const trace = traceOf(writer);
  timed('reuse and strides', () => analyseMemory(trace, {}, context));
  const size = { columns: 600, rows: 300 };
  const { totalRequests, totalBytes } = timed('first heat map', () => heatMap(trace, size, context));
  for (const zoom of [1, 4, 16, 32, 128, 100_000]) {
    const middle = (length) => [length / 2 - length / zoom / 2, length / 2 + length / zoom / 2];
    timed(`time ×${zoom}`, () => heatMap(trace, { ...size, time: middle(totalRequests) }, context));
    timed(`address ×${zoom}`, () => heatMap(trace, { ...size, offsets: middle(totalBytes) }, context));
  }
});
