/**
 * Kernels that were held out of the model's making, against two cards; docs/validation.md says how far that still holds.
 * On a card, `held-out/prepare.py` makes their launch files, and
 * `held-out/measure.py --into measured.json --steps time,power <their folders>` measures them.
 */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { simulate } from '../../src-main/workbench/simulation/simulate';
import { newContext } from '../import/reading';
import { offPercent, print } from './scores';

const FOLDER = join(import.meta.dirname, 'held-out');
const { workloads } = JSON.parse(readFileSync(join(FOLDER, 'measured.json'), 'utf8'));

test('held-out kernels against an H100 and an H200', async () => {
  const rows = {};
  for (const [name, card] of Object.entries(workloads)) {
    const input = { path: join(FOLDER, name, 'launch.json') };
    const run = (gpu) => simulate({ input, gpu, coldCaches: true }, newContext(), { path: '' });
    const [h100, h200] = [await run('h100'), await run('h200')];
    expect([h100.status, h200.status]).toEqual(['complete', 'complete']);
    const [ours100, ours200] = [h100, h200].map(({ metrics }) => metrics.durationNs);
    const [card100, card200] = [card.h100, card.h200].map(({ cleanL2DurationNs }) => cleanL2DurationNs);
    rows[name] = {
      h100: offPercent(ours100, card100),
      h200: offPercent(ours200, card200),
      gain: offPercent(ours100 / ours200, card100 / card200),
      power: offPercent(Math.min(h100.metrics.powerW, h100.provenance.configuration['power.limitW']), card.power.watts),
    };
  }
  print(rows);
});
