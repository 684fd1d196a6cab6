import { describe, expect, test } from 'vitest';
import { codesOf, cutAt, fixture, runOf, runsOf } from './reading';

describe('Nsight Compute', () => {
  test('the raw page gives metrics, stalls, peaks and extras in base units', async () => {
    const run = await runOf(fixture('ncu-raw.csv'));
    expect(run).toMatchObject({
      status: 'complete',
      metrics: { durationNs: 8994, cycles: 8994, warpInstructions: 2500, dramBytesRead: 1500 },
      provenance: { device: 'Test GPU', peaks: { flopsPerSecond: 1.28e12, dramBytesPerSecond: 32e9 } },
      kernels: [
        { stalls: { longScoreboard: 5000 }, launch: { grid: [4, 2, 1], block: [64, 1, 1], stream: '7' } },
        { name: 'unnamed>::sharp(float *, int)' },
      ],
    });
    expect(run.kernels[1].metrics).not.toHaveProperty('dramBytesRead');
    expect(run.extras).toMatchObject({
      'lts__t_bytes.sum': { value: 750_000, unit: 'bytes' },
      'sm__throughput.avg.pct_of_peak_sustained_elapsed': { value: 10.5, unit: '%' },
    });
    expect(run.extras).not.toHaveProperty('Host Name');
  });

  test('the details page tells labels apart by their unit, and keeps advice', async () => {
    const { kernels } = await runOf(fixture('ncu-details.csv'));
    expect(kernels.map(({ metrics }) => metrics.durationNs)).toEqual([1_250_000, 750_000]);
    expect(kernels[0].metrics).toMatchObject({
      warpInstructions: 4096,
      achievedOccupancy: 0.625,
      dramBandwidth: 2.5e9,
    });
    expect(kernels[0].details.tables[0].rows).toEqual([['Speed', 'OPT', 'Launch more blocks, or larger ones.']]);
  });

  test('the resource with room for the fewest blocks limits the occupancy', async () => {
    const rows = {
      'Block Size': 96,
      'Block Limit SM': 32,
      'Block Limit Registers': 5,
      'Block Limit Shared Mem': 8,
      'Block Limit Warps': 21,
    };
    const report = fixture('ncu-details.csv').replace(
      /^(.*)"Achieved Occupancy","%","62.5"(.*)$/m,
      (_, before, after) =>
        Object.entries(rows)
          .map(([name, value]) => `${before}"${name}","","${value}"${after}`)
          .join('\n'),
    );
    expect((await runOf(report)).kernels[0].occupancy).toEqual({ limit: 'registers', blocksPerSm: 5, warpsPerSm: 15 });
  });

  test.each([
    ['Stall LG Throttle', '0.5', { stalls: { lgThrottle: 2048 } }],
    ['Requests (l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum)', '12', { metrics: { globalLoadRequests: 12 } }],
    ['sass__inst_executed_per_opcode', '4,096 (FFMA: 4,000; EXIT: 96)', { opcodes: { FFMA: 4000, EXIT: 96 } }],
  ])('%s is understood', async (name, value, kernel) => {
    const report = fixture('ncu-details.csv').replace('"Achieved Occupancy","%","62.5"', `"${name}","","${value}"`);
    expect((await runOf(report)).kernels[0]).toMatchObject(kernel);
  });

  test('rows that were sorted by metric still meet their launches', async () => {
    const [header, ...rows] = fixture('ncu-details.csv').trim().split('\n');
    const sorted = rows.toSorted((a, b) => a.slice(3).localeCompare(b.slice(3)));
    expect((await runOf([header, ...sorted].join('\n'))).kernels.map(({ metrics }) => metrics.cycles)).toEqual([
      1_250_000, 750_000,
    ]);
  });

  test('a row that ends within its value is left out', async () => {
    const run = await runOf(cutAt(fixture('ncu-details.csv'), ',000"'));
    expect([codesOf(run), run.kernels[1].metrics]).toEqual([['damaged-rows'], { durationNs: 750_000 }]);
  });

  const text = fixture('ncu.txt');

  test.each([
    ['as printed', text],
    [
      'in a German locale',
      text.replace(/(\d)([.,])(?=\d+(,\d+)?\n)/g, (_, digit, mark) => digit + (mark === '.' ? ',' : '.')),
    ],
    [
      'with the headings of older releases',
      text.replaceAll(' (4, 2, 1)x(64, 1, 1)', ', 2021-Mar-04 10:11:12').replace(/.*Metric Name.*\n.*\n/g, ''),
    ],
  ])('text reads %s', async (_, report) => {
    const run = await runOf(report);
    expect(run.kernels.map(({ name, metrics }) => [name, metrics])).toEqual([
      ['void blur<float, 3>(T1 *)', { cycles: 15_419, durationNs: 7840 }],
      ['sharp(float *, int)', { durationNs: 1_500_000 }],
    ]);
    expect([run.status, run.kernels[0].details.tables[0].rows[0][2]]).toEqual([
      'complete',
      'Launch more blocks, or larger ones.',
    ]);
  });

  test("a summary's averages become totals", async () => {
    const [kernel] = (
      await runOf(text.replaceAll('Context 1, Stream 7, ', '').replaceAll('CC 8.0', '$&, Invocations 10'))
    ).kernels;
    expect(kernel).toMatchObject({ calls: 10, metrics: { durationNs: 78_400 }, launch: { registers: 24 } });
  });

  test('the raw page needs no closing rule', async () => {
    const [heading, , , titles, rule, cycles] = text.split('\n').slice(2);
    expect(await runOf([heading, titles, rule, cycles, ''].join('\n'))).toMatchObject({
      status: 'complete',
      metrics: { cycles: 15_419 },
    });
  });

  test('text that ends within a table is partial', async () => {
    const run = await runOf(cutAt(text, '50\n'));
    expect([codesOf(run), run.metrics.durationNs]).toEqual([['cut-short'], 7840]);
  });
});

describe('nvprof', () => {
  test('a summary has a unit for each column, and neither copies nor API calls are kernels', async () => {
    const run = await runOf(fixture('nvprof-summary.csv'));
    expect(run.kernels).toMatchObject([
      { calls: 30, metrics: { durationNs: 1_500_000 }, extras: { 'mean duration': { value: 50_000 } } },
    ]);
    expect(run.extras).toEqual({ 'CUDA memcpy HtoD': { value: 500_000, unit: 'ns' } });
  });

  test('the API calls of old releases, which have no Type, are no kernels either', async () => {
    const [, header, units, kernel, , call] = fixture('nvprof-summary.csv')
      .split('\n')
      .map((row) => row.replace(/^[^,]*,/, ''));
    const runs = await runsOf([header, units, kernel, '==9== API calls:', header, units, call].join('\n'));
    expect(runs.map(({ metrics }) => metrics)).toEqual([{ durationNs: 1_500_000 }]);
  });

  test('a trace gives each launch', async () => {
    expect(await runOf(fixture('nvprof-trace.csv'))).toMatchObject({
      provenance: { device: 'Test GPU' },
      kernels: [{ metrics: { durationNs: 3264 }, launch: { grid: [4, 2, 1], sharedBytes: 1552 } }],
    });
  });

  test('counts of a metric summary are totalled over the invocations, and rates are not', async () => {
    expect((await runOf(fixture('nvprof-metrics.csv'))).kernels).toMatchObject([
      {
        metrics: { warpInstructions: 1000, achievedOccupancy: 0.5 },
        extras: { gld_throughput: { value: 2048, unit: 'bytes/s' }, dram_utilization: { value: 2 } },
      },
    ]);
  });

  test('text gives a run for each table, with units glued to its values', async () => {
    const [summary, trace] = await runsOf(fixture('nvprof.txt'));
    expect(summary).toMatchObject({
      format: 'nvprof-text',
      status: 'complete',
      kernels: [
        { name: 'blur(float*, int)', calls: 3, metrics: { durationNs: 1.5e6 } },
        { name: 'sharp(float*)', calls: 2, extras: { 'shortest duration': { value: 900 } } },
      ],
    });
    expect(trace.kernels).toMatchObject([
      {
        name: 'blur(float*, int)',
        metrics: { durationNs: 3500 },
        launch: { grid: [16, 2, 1], block: [128, 1, 1], registers: 20, sharedBytes: 1040, stream: '7' },
      },
    ]);
  });

  test('text that ends within a row is partial', async () => {
    const run = await runOf(cutAt(fixture('nvprof.txt'), '  99.100us'));
    expect([run.status, run.kernels.length]).toEqual(['partial', 1]);
  });

  test('metrics by launch', async () => {
    const run = await runOf(
      '"Device","Context","Stream","Kernel","inst_executed","dram_read_transactions"\n,,,,,\n"T (0)","1","7","k",344,10\n',
    );
    expect(run.metrics).toEqual({ warpInstructions: 344, dramBytesRead: 320 });
  });
});

describe('Nsight Systems', () => {
  const summary = fixture('nsys-summary.csv');

  test('the kernel summary is found among other reports', async () => {
    expect(await runsOf(summary)).toMatchObject([
      { metrics: { durationNs: 15_625 }, kernels: [{ calls: 5, launch: { grid: [4, 2, 1] } }, { name: 'clear' }] },
    ]);
  });

  test('a trace gives each launch', async () => {
    expect((await runOf(fixture('nsys-trace.csv'))).kernels).toMatchObject([
      { metrics: { durationNs: 1160 }, launch: { sharedBytes: 4000 } },
    ]);
  });

  test('text is cut into cells by its dashed rule, and the next table is not part of it', async () => {
    expect(await runsOf(fixture('nsys.txt'))).toMatchObject([
      {
        format: 'nsys-text',
        status: 'complete',
        kernels: [
          { name: 'blur(float*, int)', calls: 2, metrics: { durationNs: 1_225_000 }, launch: { grid: [16, 2, 1] } },
          { name: 'sharp(float*)' },
        ],
      },
    ]);
  });

  test('a crash is reported where only other reports came before it', async () => {
    const run = await runOf(`${fixture('nsys.txt').split('\n\n')[0]}\nSegmentation fault\n`);
    expect(codesOf(run)).toEqual(['unknown-failure']);
  });

  test('another report alone is refused, with the command for the right one', async () => {
    await expect(runsOf(cutAt(summary, 'Processing'))).rejects.toThrow('cuda_gpu_trace');
  });
});

describe('the PyTorch profiler', () => {
  const trace = fixture('kineto.json');

  test.each([
    ['indented', trace],
    ['on one line', JSON.stringify(JSON.parse(trace))],
  ])('kernels are read in microseconds, %s', async (_, text) => {
    expect(await runOf(text)).toMatchObject({
      status: 'complete',
      provenance: { device: 'Test GPU' },
      kernels: [
        { metrics: { durationNs: 6880 }, launch: { grid: [4, 2, 1], registers: 20 } },
        { name: 'clear', metrics: { durationNs: 3000 } },
      ],
    });
  });

  test('a trace that was never closed keeps its whole events', async () => {
    const run = await runOf(cutAt(trace, '"dur": 3'));
    expect([run.metrics, codesOf(run)]).toEqual([{ durationNs: 6880 }, ['cut-short']]);
  });

  test('events survive the borders between pieces', async () => {
    const { traceEvents } = JSON.parse(trace);
    expect((await runOf(JSON.stringify({ traceEvents: Array(2000).fill(traceEvents).flat() }))).kernels).toHaveLength(
      4000,
    );
  });
});

test.each(['nsys.txt', 'nvprof.txt'])('a name that a terminal has wrapped is joined, in %s', async (name) => {
  const kernels = async (text) => (await runsOf(text)).map((run) => [run.kernels, run.diagnostics]);
  const wrapped = fixture(name).replaceAll('blur(float*, int)', 'blur(flo\nat*,\n int)');
  expect(await kernels(wrapped)).toEqual(await kernels(fixture(name)));
});

test('a name that the tool has shortened takes in no further line', async () => {
  const text = fixture('nsys.txt').replace('blur(float*, int)', 'blur(float*, i…\nStep 1 done');
  expect((await runOf(text)).kernels.map(({ name }) => name)).toEqual(['blur(float*, i...', 'sharp(float*)']);
});

test("Nsight Compute's headings, rewritten as words, give a warning that names one", async () => {
  const [title, header, ...rows] = fixture('ncu-raw.csv').split('\n');
  const run = await runOf([title, header.replaceAll(/[_.]+/g, ' '), ...rows].join('\n'));
  expect(run.diagnostics).toMatchObject([
    { code: 'renamed-counters', message: expect.stringContaining('gpu time duration sum') },
  ]);
});
