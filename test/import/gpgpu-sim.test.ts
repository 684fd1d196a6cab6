import { describe, expect, test } from 'vitest';
import { codesOf, cutAt, fixture, runOf, runsOf } from './reading';

describe("the simulator's log", () => {
  const log = fixture('gpgpu-sim.log');

  test("a kernel's values are the growth of the cumulative counters", async () => {
    const run = await runOf(log);
    expect(run).toMatchObject({
      status: 'complete',
      kind: 'simulated',
      metrics: {
        cycles: 1500,
        durationNs: 3000,
        warpInstructions: 150,
        threadInstructions: 4480,
        dramBytesRead: 35 * 32,
      },
      provenance: {
        configuration: { gpgpu_n_clusters: 10 },
        peaks: { flopsPerSecond: 1.28e12, dramBytesPerSecond: 256e9 },
      },
    });
    expect(run.kernels[1]).toMatchObject({
      displayName: 'blur(float*)',
      launch: { grid: [9, 1, 1], registers: 12 },
      metrics: {
        cycles: 500,
        warpInstructions: 50,
        threadInstructions: 1600,
        globalLoadSectors: 20,
        l1HitRate: 0.75,
        dramBytesRead: 160,
      },
    });
    expect([16, 32].map((lanes) => run.kernels[1].activeLanes[lanes])).toEqual([0, 50]);
    expect(run.kernels[1].details.tables.map(({ rows }) => rows[0])).toEqual([
      ['GLOBAL_ACC_R', 15, 20],
      ['Issuing', 50],
    ]);
  });

  test('a cache of whole lines gives a hit rate, and no sectors', async () => {
    const { metrics } = (await runOf(log.replace(' S:4:128', ' 4:128'))).kernels[0];
    expect([metrics.l1HitRate, metrics.globalLoadSectors]).toEqual([0.25, undefined]);
  });

  test("cache outcomes grow from those of the kernel's own stream", async () => {
    const run = await runOf(log.replace(/kernel_launch_uid = (\d).*/g, '$&\nkernel_stream_id = $1'));
    expect([...run.kernels, run].map(({ metrics }) => [metrics.globalLoadSectors, metrics.warpInstructions])).toEqual([
      [40, 100],
      [60, 50],
      [100, 150],
    ]);
  });

  test.each([
    ['3', 'n_req=3 n_rd=6 n_write=2'],
    ['4', 'n_req=3 n_rd=5 n_rd_L2_A=1 n_write=0 n_wr_bk=2'],
  ])("DRAM traffic is the sum of the channels' commands in version %s", async (_, counts) => {
    const withChannels = (count) =>
      runOf(log.replace(/total dram reads.*\n.*\n/, `n_cmd=90 n_nop=80 ${counts} bw_util=0.1\n`.repeat(count)));
    const [whole, cut] = [await withChannels(8), await withChannels(7)];
    expect(whole.kernels[0].metrics).toMatchObject({ dramBytesRead: 8 * 6 * 32, dramBytesWritten: 8 * 2 * 32 });
    expect(cut.kernels[0].metrics.dramBytesRead).toBeUndefined();
  });

  test('concurrent kernels are one row', async () => {
    const run = await runOf(
      log.replace('kernel_name = _Z4blurPf', 'kernel_name =').replace('kernel_name = _Z5sharpPfi', '$& _Z4blurPf'),
    );
    expect(run.kernels).toMatchObject([
      { name: '_Z5sharpPfi + _Z4blurPf', calls: 2, metrics: { cycles: 1500, warpInstructions: 150 } },
    ]);
  });

  test('a number that may be cut is not believed', async () => {
    const run = await runOf(cutAt(log, '0\nWarp Occ'));
    expect([run.status, run.kernels[1].metrics.cycles, run.kernels[1].metrics.warpInstructions]).toEqual([
      'partial',
      500,
      undefined,
    ]);
  });

  test('a log that ends during a launch keeps the kernels before it', async () => {
    const run = await runOf(cutAt(log, 'kernel_name'));
    expect([run.kernels.length, codesOf(run)]).toEqual([1, ['cut-short']]);
  });

  test('without its start, running totals are not charged to the first kernel shown', async () => {
    const run = await runOf(log.slice(log.lastIndexOf('kernel_name')));
    expect([codesOf(run), run.kernels[0].metrics.cycles, run.kernels[0].metrics.warpInstructions]).toEqual([
      ['start-missing'],
      500,
      undefined,
    ]);
  });

  test('two simulations in one file are two runs', async () => {
    expect((await runsOf(log + log)).map(({ metrics }) => metrics.warpInstructions)).toEqual([150, 150]);
  });
});

describe('power reports', () => {
  const report = fixture('power.log');

  test('watts are told from counts, and never added', async () => {
    const run = await runOf(report);
    expect([run.metrics, run.provenance.tool]).toEqual([{ powerW: 60.25 }, 'AccelWattch']);
    expect(run.kernels[0].power).toEqual({ 'Register file': 20.5, Static: 30 });
    expect(run.kernels[0].extras.gpu_avg_TOT_INST).toEqual({ value: 900 });
  });

  test('a kernel with no sample was not measured', async () => {
    const run = await runOf(report.replace('kernel_avg_power = 50.5', 'kernel_avg_power = 0').replace('20.5', '-nan'));
    expect([run.kernels[0].metrics, codesOf(run)]).toEqual([{}, ['not-measured']]);
  });
});

describe('get_stats.py', () => {
  const table = fixture('get-stats.csv');
  const cyclesOf = (runs) => runs.map(({ name, kernels }) => [name, kernels.map(({ metrics }) => metrics.cycles)]);
  const CYCLES = [
    ['maze/8 on small', [900, 1100]],
    ['maze/8 on large', [400]],
  ];

  test('each configuration is a run; averages and NA are no kernels', async () => {
    const runs = await runsOf(table);
    expect(cyclesOf(runs)).toEqual(CYCLES);
    expect(runs[0]).toMatchObject({
      workload: 'maze',
      metrics: { cycles: 2000, warpInstructions: 96, achievedOccupancy: 0.125 },
    });
  });

  test('the transposed layout reads the same', async () => {
    const transposed = table.replace(/APPS[^]*?\n\n/g, (block) => {
      const rows = block
        .replace('APPS', 'CFG')
        .trim()
        .split('\n')
        .map((row) => row.split(','));
      return `${rows[0].map((_, at) => rows.map((row) => row[at]).join()).join('\n')}\n\n`;
    });
    expect(cyclesOf(await runsOf(transposed))).toEqual(CYCLES);
  });

  test("a fork's running totals are differenced", async () => {
    const run = await runOf(table.replace('900.0', '900').replace('1100.0', '1100'));
    expect([run.kernels[1].metrics.cycles, codesOf(run)]).toEqual([200, ['running-totals']]);
  });

  test("final_kernel is the whole application, and the last kernel's occupancy is not its own", async () => {
    const run = await runOf(table.replace(/.*--1,.*\n/g, '').replaceAll('_Z5sharpPfi--0', 'final_kernel'));
    expect([run.kernels, run.metrics.cycles, run.metrics.achievedOccupancy]).toEqual([[], 900, undefined]);
  });
});
