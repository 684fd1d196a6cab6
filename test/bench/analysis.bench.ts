import { join } from 'node:path';
import { test } from 'vitest';
import { Store } from '../../src-main/store/store';
import { Workbench } from '../../src-main/workbench/workbench';
import { addStrided, BASE, newWriter, traceOf } from '../analysis/access-traces';
import { draftNamed, kernelNamed } from '../support/drafts';
import { scratchFolder } from '../support/scratch';

function saveTrace(path) {
  const store = new Store(path);
  const [blocks, warps, turns] = [5000, 8, 125];
  const writer = newWriter(store.chunks, ['LDG.E', 'STG.E', 'FFMA'], { blocks });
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
  const runId = store.runs.save(draftNamed('deep', { kernels: [kernelNamed('deep', 1)], trace: traceOf(writer) }));
  store.close();
  return runId;
}

test('memory analysis of 40 million instructions, a quarter of them global requests', async () => {
  const path = join(scratchFolder(), 'workspace.db');
  const runId = saveTrace(path);
  // Its workers run the built code, which the test runner's handling of imports does not slow down.
  const workbench = new Workbench(path);
  async function timed(label, request) {
    const start = process.cpuUsage();
    const result = await workbench.startJob({ runId, ...request }).result;
    const { user, system } = process.cpuUsage(start);
    const sampled = result.samplingRate ?? result.reuse.samplingRate;
    console.log(`${label}: ${Math.round((user + system) / 1000)} ms of CPU, 1 in ${1 / sampled} sampled`);
    return result;
  }
  await timed('reuse and strides', { type: 'analyseMemory' });
  const map = { type: 'heatMap', columns: 600, rows: 300 };
  const { totalRequests, totalBytes } = await timed('first heat map', map);
  for (const zoom of [1, 4, 16, 32, 128, 100_000]) {
    const middle = (length) => [length / 2 - length / zoom / 2, length / 2 + length / zoom / 2];
    await timed(`time ×${zoom}`, { ...map, time: middle(totalRequests) });
    await timed(`address ×${zoom}`, { ...map, offsets: middle(totalBytes) });
  }
  // Asked for by its launch, the trace is read anew.
  const reuse = workbench.startJob({ type: 'analyseMemory', runId, kernelIndex: 0 }).result;
  const startMs = performance.now();
  await workbench.startJob({ ...map, runId, time: [0, totalRequests / 4] }).result;
  console.log(`time ×4 during the reuse pass: ${Math.round(performance.now() - startMs)} ms elapsed`);
  await reuse;
  await workbench.close();
});
