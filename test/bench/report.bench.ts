import { statSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'vitest';
import { REPORT_FORMATS } from '../../src-shared/report-formats';
import { commandLine, ROOT } from '../support/cli';

test('reports of the bfs sample on three GPUs, each by a process of its own', async () => {
  const cli = commandLine();
  await cli.json('import', join(ROOT, 'resources/samples/traces/bfs'));
  for (const gpu of ['h100', 'a100', 'v100']) await cli.json('simulate', 1, '--gpu', gpu);
  for (const format of Object.keys(REPORT_FORMATS)) {
    const start = performance.now();
    const { path } = await cli.json('report', 2, 3, 4, '--out', `report.${format}`);
    console.log(`${format}: ${Math.round(performance.now() - start)} ms, ${Math.round(statSync(path).size / 1000)} kB`);
  }
});
