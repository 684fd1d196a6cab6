import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from '../support/scratch';
import { codesOf, cutAt, fixture, FIXTURES, importing, runOf, tree } from './reading';

const OUTPUT = join(FIXTURES, 'timeloop');
const file = (suffix) => fixture(`timeloop/timeloop-mapper.${suffix}`);
const stats = file('stats.txt');
const LOOPS = [
  [
    { dimension: 'P', bound: 2 },
    { dimension: 'M', bound: 4, spatial: 'X' },
  ],
  [{ dimension: 'K', bound: 8 }],
];

test.each([OUTPUT, join(OUTPUT, 'timeloop-mapper.stats.txt'), join(OUTPUT, 'timeloop-mapper.log')])(
  'the files of an output folder are one run (%#)',
  async (path) => {
    const { drafts, passedOver, failures } = await importing(path);
    expect([drafts.length, passedOver, failures]).toEqual([1, [], []]);
    expect(drafts[0]).toMatchObject({
      status: 'complete',
      metrics: { cycles: 16, computes: 64, energyPj: 1080, pjPerCompute: 16.875, utilization: 1 },
      levels: [
        { name: 'MAC', energyPj: 64, instances: 4 },
        {
          name: 'Registers',
          energyPj: 49.5,
          capacityWords: 16,
          tensors: { Weights: { reads: 64, fills: 32, updates: 0, tileSize: 8 } },
        },
        { name: 'DRAM', energyPj: 960 },
        { name: 'Networks', energyPj: 6.5 },
      ],
      layers: [
        {
          improvements: [
            { energyPj: 1280, cycles: 64 },
            { energyPj: 1080, cycles: 16 },
          ],
        },
      ],
      provenance: { configuration: { 'ERT.Registers.readPj': 0.5, 'ART.MAC.areaUm2': 330.5, 'MAC.instances': 4 } },
    });
  },
);

test.each(['stats.txt', 'map.txt', 'map.yaml', 'log'])('%s alone gives the loop nest', async (suffix) => {
  const { drafts } = await importing(tree({ [`conv/x.${suffix}`]: file(suffix) }));
  expect(drafts[0].layers[0].nest.map(({ loops }) => loops)).toEqual(LOOPS);
});

test('the XML alone gives counts and energy, but for leakage', async () => {
  const run = await runOf(file('map+stats.xml'));
  expect(run.metrics).toMatchObject({ cycles: 16, computes: 64, energyPj: 1072, utilization: 1 });
  expect(run.levels[1].tensors).toEqual({
    'Tensor 0': { reads: 64, fills: 32, updates: 0, tileSize: 8, energyPj: 48 },
  });
});

test("older versions' names and Sparseloop's read the same", async () => {
  const { metrics, levels } = await runOf(stats);
  const old = stats
    .replace('Summary Stats', 'Engine Stats')
    .replace('Computes =', 'MACCs =')
    .replace('100.00%', '1.00');
  const sparse = stats
    .replace('Computes =', 'Algorithmic Computes = 128\nActual Computes =')
    .replaceAll('Scalar ', 'Actual scalar ')
    .replaceAll('Utilized capacity', 'Data tile shape');
  for (const text of [old, sparse]) expect(await runOf(text)).toMatchObject({ metrics, levels });
});

test('statistics that are cut give their levels, and no total', async () => {
  const run = await runOf(cutAt(stats, 'Level 2'));
  expect([codesOf(run), run.metrics, run.levels.length]).toEqual([['cut-short'], {}, 2]);
});

test('a damaged file does not cost the others of its folder', async () => {
  const root = scratchFolder();
  cpSync(OUTPUT, root, { recursive: true });
  writeFileSync(join(root, 'ERT.yaml'), 'ERT:\n  tables: [\n');
  expect((await importing(root)).drafts.map((run) => [codesOf(run), run.metrics.energyPj])).toEqual([
    [['unreadable-file'], 1080],
  ]);
});

test('layers on one architecture are one run; other architectures and other mappings of one problem are not', async () => {
  const larger = stats.replace('Computes = 64', 'Computes = 192');
  const { drafts } = await importing(
    tree({
      'vgg/conv10/output/timeloop-mapper.stats.txt': larger,
      'vgg/conv2/output/timeloop-mapper.stats.txt': stats,
      'vgg/wide/timeloop-mapper.stats.txt': stats.replace('size       : 16', 'size       : 32'),
      'zoo/a.stats.txt': stats,
      'zoo/b.stats.txt': stats.replace('for P in', 'for Q in'),
    }),
  );
  expect(drafts.map(({ workload, layers }) => [workload, layers.map(({ name }) => name)])).toEqual([
    ['vgg', ['conv2', 'conv10']],
    ['wide', ['wide']],
    ['a', ['a']],
    ['b', ['b']],
  ]);
  expect([drafts[0].metrics.computes, drafts[0].levels[1].tensors.Weights.reads]).toEqual([256, 128]);
});
