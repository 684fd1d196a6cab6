/** `WARPSCOPE_BENCH_EXACT=1` also times every instruction, to score sampling. That takes about a quarter of an hour. */
import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Store } from '../../src-main/store/store';
import { simulate } from '../../src-main/workbench/simulation/simulate';
import { newContext } from '../import/reading';
import { kernel, words } from '../simulator/kernels';
import { commandLine } from '../support/cli';
import { draftNamed } from '../support/drafts';
import { offPercent, print, rounded } from './scores';

const FOLDER = join(import.meta.dirname, 'full-size');
/** Times are those of a launch from a clean L2, and watts are the whole board's with launches back to back. */
const CARDS = JSON.parse(readFileSync(join(FOLDER, 'cards.json'), 'utf8'));
const WHAT_IF = ['l2.sizeBytes=12MB', 'sm.count=80'];
const POWER_LIMIT_W = 700;

async function withSeconds(work) {
  const start = process.cpuUsage();
  const result = await work();
  const { user, system } = process.cpuUsage(start);
  return { ...result, seconds: (user + system) / 1e6 };
}

function simulated(name, options) {
  const path = join(FOLDER, name, 'launch.json');
  const coldCaches = JSON.parse(readFileSync(path, 'utf8')).launches.length === 1;
  return withSeconds(() =>
    simulate({ input: { path }, gpu: 'h100', coldCaches, ...options }, newContext(), { path: '' }),
  );
}

test('full-size kernels, against an H100 and an H200', async () => {
  const rows = {};
  for (const [name, card] of Object.entries(CARDS)) {
    const [h100, h200] = [await simulated(name), await simulated(name, { gpu: 'h200' })];
    expect(h100.status).toBe('complete');
    rows[name] = {
      millionInstructions: rounded(h100.metrics.warpInstructions / 1e6),
      cpuSeconds: rounded(h100.seconds),
      timedPercent: rounded(100 * (h100.sampling?.detailedShare ?? 1)),
      h100OffPercent: offPercent(h100.metrics.durationNs, card.h100Ns),
      h200OffPercent: offPercent(h200.metrics.durationNs, card.h200Ns),
      wattsOffPercent: offPercent(Math.min(POWER_LIMIT_W, h100.metrics.powerW), card.h100Watts),
    };
  }
  print(rows);
});

test.runIf(process.env.WARPSCOPE_BENCH_EXACT)('sampled against exact, as it is and on a smaller GPU', async () => {
  const rows = {};
  for (const name of Object.keys(CARDS)) {
    for (const set of [[], WHAT_IF]) {
      const [sampled, exact] = [await simulated(name, { set }), await simulated(name, { set, exact: true })];
      expect(sampled.metrics.warpInstructions / exact.metrics.warpInstructions).toBeCloseTo(1, 1);
      rows[[name, ...set].join(' ')] = {
        offPercent: offPercent(sampled.metrics.durationNs, exact.metrics.durationNs),
        boundPercent: rounded(100 * (sampled.sampling?.errorBound ?? 0)),
        exactCpuSeconds: rounded(exact.seconds),
      };
    }
  }
  print(rows);
});

test('a stored trace of 400 million instructions', async () => {
  // One set of blocks comes 25 times, which keeps the trace quick to make. Each time it is unpacked and checked again.
  const wave = kernel(
    (run, warp, block) => {
      for (let turn = 0; turn < 24; turn++) {
        run('LDG.E R4 <- R0', { pc: 0, ...words(128 * ((24 * block + turn) * 8 + warp)) });
        for (let i = 0; i < 8; i++) run(`FFMA R${8 + (i % 4)} <- R4 R${8 + (i % 4)}`);
        run('BAR.SYNC');
      }
    },
    { blocks: 8448, warps: 8 },
  );
  const { trace } = wave;
  trace.indexPages = Array.from({ length: 25 }, () => trace.indexPages).flat();
  trace.header.grid = [25 * 8448, 1, 1];
  const cli = commandLine();
  const store = new Store(cli.db);
  wave.chunks.chunks.forEach((data, key) => store.chunks.put(key, data));
  const instructions = 25 * wave.profile.metrics.warpInstructions;
  const kernels = [{ name: 'wave', displayName: 'wave', ...wave.profile, metrics: { warpInstructions: instructions } }];
  store.runs.save(
    draftNamed('wave', { kind: 'traced', kernels, trace: { kind: 'sass', kernels: [trace], copies: [] } }),
  );
  store.close();
  for (const threads of [1, availableParallelism()]) {
    const start = performance.now();
    const [run] = (await cli.json('simulate', 1, '--gpu', 'h100', '--threads', threads)).runs;
    const rate = rounded(instructions / (performance.now() - start) / 1000);
    expect(run.kernels[0].stalls.selected).toBe(instructions);
    console.log(`${threads} threads: ${rate} million warp instructions a second of the command's wall time`);
  }
});
