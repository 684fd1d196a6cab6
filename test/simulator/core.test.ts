import { describe, expect, test } from 'vitest';
import { cyclesEach, kernel, PLAIN, time, words } from './kernels';

describe('pipes', () => {
  test.each([
    ['FFMA R0 <- R0 R1 R2', 4],
    ['IADD3 R0 <- R0 R1', 4],
    ['IMAD R0 <- R0 R1', 4],
    ['DFMA R0 <- R0 R2 R4', 8],
    ['MUFU.RCP R0 <- R0', 17],
    ['HMMA.16816.F32 R8 <- R0 R4 R8', 24],
    ['SHFL.BFLY <- R0 R0', 26],
  ])('a chain of %s takes %i cycles a link', (text, cycles) => {
    expect(cyclesEach((run) => run(text))).toBe(cycles);
  });

  test.each([
    ['FFMA', 1],
    ['IADD3', 2],
    ['DFMA', 2],
    ['MUFU.RCP', 8],
    ['HMMA.16816.F32', 6],
    ['HMMA.1688.F32', 3],
  ])('independent %s issue every %i cycles', (opcode, cycles) => {
    expect(cyclesEach((run, i) => run(`${opcode} R${16 + (i % 16) * 4} <- R0 R4`))).toBe(cycles);
  });

  test('a result takes a cycle more to cross between the ALU and the FMA pipe', () => {
    expect(cyclesEach((run) => ['FADD R0 <- R0', 'LOP3.LUT R0 <- R0'].forEach((text) => run(text)))).toBe(10);
  });

  test('four sub-cores issue side by side, and a fifth warp shares one', () => {
    const step = (run, i) => run(`FFMA R${4 + (i % 8)} <- R0 R1`);
    expect([4, 5].map((warps) => cyclesEach(step, { warps }))).toEqual([1, 2]);
  });

  test('an instruction with no active lane issues, but nothing waits for it', () => {
    expect(cyclesEach((run) => run('DFMA R0 <- R0', { mask: 0 }))).toBe(2);
  });
});

describe('what a trace leaves out', () => {
  const stallsOf = (...texts) => time(kernel((run) => texts.forEach((text) => run(text, words(0))))).stalls;

  test('the last register of a wide load is awaited', () => {
    expect(stallsOf('LDG.E.128 R4 <- R0', 'FADD R9 <- R7').longScoreboard).toBeGreaterThanOrEqual(500);
    expect(stallsOf('LDG.E.64 R4 <- R0', 'FADD R9 <- R7').longScoreboard).toBeUndefined();
  });

  test('a branch waits for the comparison before it', () => {
    const loop = (run) => {
      run('ISETP.NE.AND <- R0', { pc: 0 });
      run('BRA');
    };
    expect(cyclesEach(loop)).toBe(13 + PLAIN['branch.latency'] + PLAIN['branch.takenLatency']);
  });

  test('a register is not overwritten before a store has read it', () => {
    expect(stallsOf('STG.E <- R0 R2', 'MOV R2 <- R3').longScoreboard).toBe(PLAIN['lsu.operandLatency'] - 1);
  });
});

describe('control bits', () => {
  const bits = ({ stall = 1, write = 7, wait = 0 }) => ({ control: stall | (write << 5) | (7 << 8) | (wait << 11) });

  test('stall counts replace the scoreboard', () => {
    expect(cyclesEach((run) => run('FFMA R0 <- R0', bits({ stall: 7 })))).toBe(7);
  });

  test('a counter holds only the instructions that wait on it', () => {
    const waited = (wait) =>
      time(
        kernel((run) => {
          run('MUFU.RCP R0 <- R1', bits({ write: 2 }));
          run('FADD R5 <- R6', bits({ wait }));
        }),
      ).stalls.shortScoreboard;
    expect([waited(0b100), waited(0b011)]).toEqual([16, undefined]);
  });
});

describe('schedulers', () => {
  test('one can have more warps than an integer has bits', () => {
    const built = kernel((run) => [0, 1, 2, 3].forEach((i) => run(`FFMA R${i}`)), { blocks: 3, warps: 32 });
    const gpu = { 'sm.subCores': 1, 'sm.maxWarps': 96, 'sm.registers': 1 << 20, 'sm.scheduler': 'lrr' };
    const { metrics, occupancy } = time(built, gpu);
    expect([occupancy.warpsPerSm, metrics.cycles]).toEqual([96, 96 * 4]);
  });

  test('a greedy scheduler finishes one warp first, and round robin ends both together', () => {
    const built = kernel(
      (run) => {
        for (let i = 0; i < 100; i++) run(`FFMA R${4 + (i % 8)} <- R0`);
      },
      { blocks: 2 },
    );
    const ends = (name) => time(built, { 'sm.subCores': 1, 'sm.maxWarps': 2, 'sm.scheduler': name }).blocks.endCycle;
    expect([ends('gto'), ends('lrr')]).toEqual([
      [100, 200],
      [199, 200],
    ]);
  });
});

describe('barriers', () => {
  test('a barrier holds every warp until the slowest arrives', () => {
    const { stalls } = time(
      kernel(
        (run, warp) => {
          for (let i = 0; i < (warp === 0 ? 11 : 0); i++) run('FFMA R0 <- R0');
          run('BAR.SYNC', { pc: 256 });
          run('NOP');
        },
        { warps: 2 },
      ),
    );
    // The last product issues in cycle 40, and its warp arrives in 41. The other arrived in cycle 1.
    const release = 41 + PLAIN['barrier.latency'];
    expect(stalls.barrier).toBe(release - 42 + (release - 2));
  });

  test('a warp that exits no longer counts', () => {
    const body = (run, warp) =>
      (warp === 0 ? ['BAR.SYNC', 'EXIT'] : ['DFMA R0 <- R0', 'EXIT']).forEach((text) => run(text));
    expect(time(kernel(body, { warps: 2 })).diagnostics).toEqual([]);
  });

  test('a named barrier releases on its own count, and arriving does not block', () => {
    const barrier = { id: 1, threads: 64 };
    const { diagnostics, stallsByRow } = time(
      kernel(
        (run, warp) => {
          if (warp < 2) run(warp === 0 ? 'BAR.ARV' : 'BAR.SYNC', { barrier, pc: warp * 32 });
          else run('NANOSLEEP', { immediate: 1000, pc: 64 });
          run('NOP');
        },
        { warps: 3 },
      ),
    );
    expect(diagnostics).toEqual([]);
    expect(stallsByRow.barrier).toEqual([0, 0, 0, PLAIN['barrier.latency'], 0, 0]);
  });

  test('a barrier that can never complete is reported, and the kernel ends', () => {
    const built = kernel(
      (run, warp) => {
        run('BAR.SYNC', { barrier: { id: warp }, pc: warp * 32 });
        run('EXIT');
      },
      { warps: 2 },
    );
    const { diagnostics, stalls } = time(built);
    expect(diagnostics).toMatchObject([{ code: 'barrier-never-completes', message: expect.stringContaining('0x0') }]);
    expect(stalls.selected).toBe(4);
  });
});

describe('blocks', () => {
  const nothing = (run) => run('NOP');

  test.each([
    [{ warps: 32 }, 2, 'warps'],
    [{ warps: 1 }, 32, 'blocks'],
    // 168 registers a thread leave room for 3 warps on each sub-core.
    [{ warps: 4, registers: 168 }, 3, 'registers'],
    // With 1 KB reserved, five blocks of 45 KB would need 230 KB.
    [{ warps: 4, sharedBytes: 45 * 1024 }, 4, 'shared memory'],
  ])('%o fit %i to an SM, limited by %s', (shape, blocksPerSm, limit) => {
    expect(time(kernel(nothing, shape)).occupancy).toMatchObject({ blocksPerSm, limit });
  });

  test('a block that does not fit is run alone, with a warning', () => {
    const { occupancy, diagnostics } = time(kernel(nothing, { sharedBytes: 300_000 }));
    expect([occupancy.blocksPerSm, diagnostics[0].code]).toEqual([1, 'block-does-not-fit']);
  });

  test('the gap between blocks counts as elapsed, and not as active', () => {
    const gpu = { 'sm.maxBlocks': 1, 'launch.blockLatency': 100, 'launch.latency': 1000 };
    const { metrics, blocks } = time(kernel(nothing, { blocks: 3 }), gpu);
    expect(blocks.startCycle).toEqual([0, 101, 202]);
    expect(metrics).toMatchObject({ activeCycles: 3, cycles: 1203 });
  });

  test('every SM gets a block before any gets two', () => {
    const { blocks } = time(kernel(nothing, { blocks: 6 }), { 'sm.count': 4 });
    expect(blocks.sm.toSorted()).toEqual([0, 0, 1, 1, 2, 3]);
  });

  test('a kernel past the limit of cycles is refused', () => {
    const sleeper = kernel((run) => {
      for (let i = 0; i < 2000; i++) run('NANOSLEEP', { immediate: 1e6, pc: 0 });
    });
    expect(() => time(sleeper)).toThrow('limit of 500,000,000 cycles');
  });
});

describe('instruction and constant caches', () => {
  const gpu = { 'fetch.perfect': false, 'fetch.smBytes': 4096 };
  const loop = (instructions) => (run) => {
    for (let i = 0; i < instructions; i++) run(`FFMA R${4 + (i % 8)} <- R0`, { pc: 16 * i });
  };

  test('a loop that fits runs at full rate, and one that does not at the rate of the fetches', () => {
    expect(cyclesEach(loop(64), { gpu, repeats: 4 })).toBe(64);
    const lines = 128;
    expect(cyclesEach(loop(8 * lines), { gpu, repeats: 4 }) / (lines * PLAIN['fetch.interval'])).toBeCloseTo(1, 1);
  });

  test('each line of constants misses once', () => {
    const built = kernel((run) => [0x210, 0x218, 0x250].forEach((constantOffset) => run('MOV R0', { constantOffset })));
    const { stalls } = time(built, { ...gpu, 'constant.startLatency': 0 });
    expect(stalls.imcMiss).toBe(2 * PLAIN['constant.missLatency']);
  });
});

describe('asynchronous work', () => {
  test('a wait for copies leaves the youngest groups pending', () => {
    const waited = (immediate) =>
      time(
        kernel((run) => {
          run('LDGSTS.E <- R0 R2', words(0));
          run('LDGDEPBAR');
          run('DEPBAR.LE', { immediate });
          run('NOP');
        }),
      ).stalls.longScoreboard;
    expect([waited(0), waited(1)]).toEqual([500 - 3, undefined]);
  });

  test('a warpgroup product holds the tensor core N/2 cycles, and only its wait blocks', () => {
    const product = 'HGMMA.64x128x16.F32 R24 <- R24';
    expect(cyclesEach((run) => run(product))).toBe(64);
    const awaited = (run) => [product, 'WARPGROUP.DEPBAR.LE'].forEach((text) => run(text));
    expect(cyclesEach(awaited)).toBe(64 + PLAIN['tensor.warpgroupLatency']);
  });

  test('a trace that lacks what a mechanism needs says so', () => {
    const { diagnostics } = time(kernel((run) => run('UTMALDG.2D', { mask: 1 })));
    expect(diagnostics).toMatchObject([{ code: 'trace-lacks-detail', message: expect.stringContaining('TMA') }]);
  });
});
