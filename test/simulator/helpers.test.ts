/** Further threads skip blocks ahead of a simulation, and launches that repeat are not executed again. Neither changes a result. */
import { join } from 'node:path';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { Execution } from '../../src-main/ptx/execution';
import { Grid } from '../../src-main/ptx/run/grid';
import { DEFAULT_BUDGET, scaledBudget } from '../../src-main/simulator/sampling/budget';
import { openChunkStore } from '../../src-main/store/chunk-store';
import { TraceSource } from '../../src-main/trace/trace-source';
import { Helpers } from '../../src-main/workbench/simulation/helpers/helpers';
import { UNTAKEN } from '../../src-main/workbench/simulation/helpers/tasks';
import { simulate } from '../../src-main/workbench/simulation/simulate';
import { newContext } from '../import/reading';
import { scratchFolder, writeFile } from '../support/scratch';
import { kernel, words } from './kernels';

const BLOCKS = 2048;
const SMALL = { gpu: 'h100', set: ['sm.count=4', 'l2.sizeBytes=256KB'], budget: scaledBudget(DEFAULT_BUDGET, 0.005) };

/**
 * `work` loops as often as `turns` says for its block, with a barrier of another name in later blocks. Block `stray`
 * then writes far beyond `out`. `raise` adds 1 to each of `turns`.
 */
const PTX = `
.version 8.0
.target sm_90
.address_size 64
.visible .entry work(.param .u64 turns, .param .u64 out, .param .u32 stray) {
  .reg .u32 %block, %thread, %left, %name, %stray, %at;
  .reg .u64 %turns, %out, %offset;
  .reg .pred %more, %strays, %odd;
  ld.param.u64 %turns, [turns]; ld.param.u64 %out, [out]; ld.param.u32 %stray, [stray];
  mov.u32 %block, %ctaid.x; mov.u32 %thread, %tid.x;
  mad.wide.u32 %turns, %block, 4, %turns;
  ld.global.u32 %left, [%turns];
  shr.u32 %name, %block, 9;
  mad.lo.u32 %at, %block, 64, %thread;
  setp.eq.u32 %strays, %block, %stray;
  @%strays add.u32 %at, %at, 200000;
  mad.wide.u32 %out, %at, 4, %out;
AGAIN:
  setp.lt.u32 %odd, %thread, %left;
  @%odd st.global.u32 [%out], %left;
  bar.sync %name, 64;
  sub.u32 %left, %left, 1;
  setp.gt.s32 %more, %left, 0;
  @%more bra AGAIN;
  ret;
}
.visible .entry raise(.param .u64 turns) {
  .reg .u32 %block, %value;
  .reg .u64 %turns;
  ld.param.u64 %turns, [turns];
  mov.u32 %block, %ctaid.x;
  mad.wide.u32 %turns, %block, 4, %turns;
  ld.global.u32 %value, [%turns];
  add.u32 %value, %value, 1;
  st.global.u32 [%turns], %value;
  ret;
}`;

const work = (stray = BLOCKS) => ({
  kernel: 'work',
  grid: BLOCKS,
  block: 64,
  args: [{ buffer: 'turns' }, { buffer: 'out' }, { type: 'u32', value: stray }],
});
const raise = { kernel: 'raise', grid: BLOCKS, block: 1, args: [{ buffer: 'turns' }] };

function launchFile(launches) {
  const folder = scratchFolder();
  const buffers = [
    { name: 'turns', type: 'u32', count: BLOCKS, init: { kind: 'random', seed: 1, min: 1, max: 12 } },
    { name: 'out', type: 'u32', count: 64 * BLOCKS },
  ];
  writeFile(folder, 'work.ptx', PTX);
  return writeFile(folder, 'launch.json', JSON.stringify({ ptx: 'work.ptx', buffers, launches }));
}

const simulated = (path, more = {}) => simulate({ input: { path }, ...SMALL, ...more }, newContext(), { path: '' });

/** A simulation never waits for its helpers, and these are over before one has started. So they are held back. */
function letHelpersRunAhead(untilPiece = 256) {
  const { beginIfUseful } = Helpers.prototype;
  return vi.spyOn(Helpers.prototype, 'beginIfUseful').mockImplementation(function (...given) {
    const task = beginIfUseful.apply(this, given);
    for (let tries = 0; task && Atomics.load(task.board, UNTAKEN) < untilPiece && tries < 3000; tries++)
      Atomics.wait(task.board, UNTAKEN, Atomics.load(task.board, UNTAKEN), 10);
    return task;
  });
}

const credits = (spy) => spy.mock.results.filter(({ value }) => value !== undefined).length;

afterEach(() => vi.restoreAllMocks());

describe('helpers', () => {
  test('skip blocks of PTX that an earlier launch steers, and the run is the same to its last record', async () => {
    const path = launchFile([raise, work()]);
    const alone = await simulated(path, { threads: 1 });
    letHelpersRunAhead();
    const credit = vi.spyOn(Execution.prototype, 'credit');
    expect(await simulated(path, { threads: 3 })).toEqual(alone);
    expect(credits(credit)).toBeGreaterThan(100);
  });

  test('leave a fault to the simulation, which reports it as it would alone', async () => {
    const path = launchFile([work(1600)]);
    const alone = await simulated(path, { threads: 1 });
    letHelpersRunAhead(200);
    const credit = vi.spyOn(Execution.prototype, 'credit');
    expect(await simulated(path, { threads: 2 })).toEqual(alone);
    expect([alone.status, credits(credit) > 50]).toEqual(['partial', true]);
  });

  test('are not called where the blocks compute what is wanted', async () => {
    const begin = letHelpersRunAhead();
    await simulated(launchFile([work()]), { threads: 2, dumpBuffersDir: scratchFolder() });
    expect([begin.mock.calls.length > 0, credits(begin)]).toEqual([true, 0]);
  });

  test('skip blocks of a stored trace', async () => {
    const built = kernel(
      (run, warp, block) => {
        for (let turn = 0; turn <= block % 7; turn++) {
          run('LDG.E R4 <- R0', { pc: 0, ...words(128 * (2 * block + warp)) });
          run('FFMA R8 <- R4 R8', { mask: 0xffff >> turn });
        }
      },
      { blocks: 16 * BLOCKS, warps: 2 },
    );
    const path = join(scratchFolder(), 'workspace.db');
    const chunks = openChunkStore(path);
    onTestFinished(() => chunks.close());
    built.chunks.chunks.forEach((data, key) => chunks.put(key, data));
    const trace = { kind: 'sass', kernels: [built.trace], copies: [] };
    const run = { ...(await simulated(launchFile([raise]))), kind: 'traced', kernels: [built.profile], trace };
    const again = (threads) =>
      simulate({ input: { runId: 1 }, ...SMALL, threads }, { ...newContext(), chunks }, { path, loadDraft: () => run });
    const alone = await again(1);
    letHelpersRunAhead();
    const credit = vi.spyOn(TraceSource.prototype, 'credit');
    expect(await again(2)).toEqual(alone);
    expect(credits(credit)).toBeGreaterThan(100);
  });
});

test('a launch that repeats is executed again only once its inputs have changed', async () => {
  const path = launchFile([...Array(9).fill(work()), raise, ...Array(6).fill(work())]);
  const instructions = ({ kernels }) => kernels.map(({ metrics }) => metrics.warpInstructions);
  const exact = await simulated(path, { exact: true });
  const skipBlocks = vi.spyOn(Grid.prototype, 'skipBlocks');
  const sampled = await simulated(path);
  const reused = sampled.kernels.filter(({ sampling }) => sampling?.detailedShare === 0);
  const executedWhole = skipBlocks.mock.calls.filter(([count]) => count === BLOCKS);
  expect(instructions(sampled)).toEqual(instructions(exact));
  expect(instructions(exact)[10]).toBeGreaterThan(instructions(exact)[8]);
  expect([reused.length > 4, executedWhole.length]).toEqual([true, 2]);
});
