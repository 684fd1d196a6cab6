import { expect, test } from 'vitest';
import { cutAt, fixture, runsOf } from './reading';

const log = fixture('madgraph.log');

test("each back end is a run, and the host's cycles are not its cycles", async () => {
  const runs = await runsOf(log);
  expect(runs.map(({ name, metrics, provenance }) => [name, metrics, provenance.device])).toEqual([
    ['sm_ee_ww CUDA double 64×256', { eventsPerSecond: 4.5e7 }, 'Test GPU'],
    ['sm_ee_ww CPP avx2 double 64×256', { eventsPerSecond: 2.5e5 }, 'Test CPU'],
  ]);
  expect(runs[0].extras).toMatchObject({ MeanMatrixElemValue: { value: 2.5 }, 'host cycles': { value: 1_500_000 } });
});

test('blocks are told apart without the lines of the throughput script', async () => {
  const runs = await runsOf(log.replace(/^(runExe|Process).*\n/gm, ''));
  expect(runs.map(({ metrics }) => metrics.eventsPerSecond)).toEqual([4.5e7, 2.5e5]);
});

test('a throughput that is cut is not believed', async () => {
  const [, run] = await runsOf(cutAt(log, 'e+05'));
  expect([run.status, run.metrics]).toEqual(['partial', {}]);
});

test('JSON has a run for each execution, under either key', async () => {
  expect((await runsOf(fixture('madgraph.json'))).map(({ metrics }) => metrics.eventsPerSecond)).toEqual([
    1500.25, 3000.5,
  ]);
});

test('a log that keeps only the calculation is whole, and does not pass it off as the throughput', async () => {
  const [run] = await runsOf(`*** EXECUTE CHECK(64) -p 2 32 1 --bridge ***
Process                     = SIGMA_SM_EE_WW_CPP [gcc 12.1.0]
Workflow summary            = CPP:DBL+CXS:CURHST+RMBHST+BRDHST/sse4+CXVBRK
EvtsPerSec[MECalcOnly] (3a) = ( 2.000000e+06                 )  sec^-1
`);
  expect([run.name, run.status, run.metrics]).toEqual(['sm_ee_ww CPP sse4 bridge 2×32', 'complete', {}]);
  expect(run.extras['EvtsPerSec[MECalcOnly] (3a)'].value).toBe(2e6);
});
