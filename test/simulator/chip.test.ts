/** The chip that is shipped is optimised and checks no bounds. A plain build that checks them must agree with it. */
import * as fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { resourcePath } from '../../src-main/runtime/paths';
import { PARAMETERS } from '../../src-main/simulator/config/parameters';
import { Device } from '../../src-main/simulator/device';
import { ADDRESS_FORM_SHIFT, ADDRESS_PATTERN, INDEX_SHIFT, MASK_EXPLICIT } from '../../src-main/trace/layout';
import { simulate } from '../../src-main/workbench/simulation/simulate';
import { newContext } from '../import/reading';
import { compileChecked } from './checked-chip';
import { kernel, PLAIN, time, words } from './kernels';
import { kernelOf, launch } from './random-launches';

const checkedPath = compileChecked('src-main/simulator/chip/exports.ts');
vi.resetModules();
vi.doMock('../../src-main/runtime/paths', async (original) => ({ ...(await original()), chipPath: () => checkedPath }));
const checked = {
  ...(await import('./kernels')),
  ...(await import('../../src-main/workbench/simulation/simulate')),
  ...(await import('../../src-main/runtime/paths')),
};

test('on random code', async () => {
  expect(checked.chipPath()).toBe(checkedPath);
  const property = fc.property(launch, (chosen) => {
    const built = kernelOf(chosen);
    expect(time(built, chosen.gpu)).toEqual(checked.time(built, chosen.gpu));
  });
  await fc.assert(property, { seed: 20270101, numRuns: 150 });
});

test('with parameters at their limits', async () => {
  const limits = Object.entries(PARAMETERS).flatMap(([key, { min, max }]) =>
    min === undefined || /^(power|dram\.(channels|refresh|access)|l2\.partitions|sm\.count)/.test(key)
      ? []
      : [{ [key]: min }, { [key]: max }],
  );
  const property = fc.property(launch, fc.array(fc.constantFrom(...limits), { maxLength: 8 }), (chosen, changes) => {
    const [built, gpu] = [kernelOf(chosen), Object.assign({}, chosen.gpu, ...changes)];
    const [fast, plain] = [time, checked.time].map((run) => {
      try {
        return run(built, gpu);
      } catch (error) {
        if (!error.reason) throw error;
        return error.reason;
      }
    });
    expect(fast).toEqual(plain);
  });
  await fc.assert(property, { seed: 20270101, numRuns: 100 });
});

test.each(['traces/bfs', 'traces/transpose', 'ptx/matmul-tiled.json'])('on the sample %s', async (name) => {
  const request = { input: { path: resourcePath('samples', name) }, gpu: 'h100', threads: 1 };
  const kernels = async (run) => (await run(request, newContext(), { path: '' })).kernels;
  expect(await kernels(simulate)).toEqual(await kernels(checked.simulate));
});

test('garbage is collected, and what lives is kept', () => {
  const device = new Device(PLAIN, { exact: true });
  const built = kernel((run) => run('LDG.E R0 <- R0', words(0)), { blocks: 4000 });
  const runs = Array.from({ length: 40 }, () => {
    const { cycles } = checked.runOn(device, built).metrics;
    return { cycles, bytes: device.model.chip.memory.sizeBytes };
  });
  expect(runs.at(-1)).toEqual(runs[20]);
});

test('a GPU that the memory cannot hold is refused', () => {
  vi.stubEnv('NODE_OPTIONS', '--disable-wasm-trap-handler');
  onTestFinished(() => void vi.unstubAllEnvs());
  const built = kernel((run) => run('EXIT'), { blocks: 512 });
  expect(() => time(built, { 'sm.count': 512, 'l1.sizeBytes': 16 << 20 })).toThrow('limit of 0.5 GB');
});

test.each([
  ['an instruction that the kernel lacks', [1 << INDEX_SHIFT]],
  ['a pattern that the kernel lacks', [ADDRESS_PATTERN << ADDRESS_FORM_SHIFT, 0, 0, 0]],
  ['an unknown form of address', [7 << ADDRESS_FORM_SHIFT, 0, 0, 0]],
  ['a record that is cut short', [MASK_EXPLICIT]],
])('a trace with %s is refused', (_, record) => {
  const built = kernel((run) => run('EXIT'));
  const reader = () => {
    const page = Int32Array.of(0, 0, 0, record.length);
    const blocks = [{ page, start: 0, end: page.length }];
    return { trace: built.trace, nextBlock: () => blocks.pop(), chunk: () => Int32Array.from(record) };
  };
  expect(() => time({ reader })).toThrow('the packed trace is damaged');
});
