import { test } from 'vitest';
import { resourcePath } from '../../src-main/runtime/paths';
import { execute } from '../ptx/support';

test.each(['naive', 'tiled'])('PTX execution of the %s matrix product', async (name) => {
  for (const round of ['cold', 'warm']) {
    const start = process.cpuUsage();
    const { run } = await execute(resourcePath('samples', 'ptx', `matmul-${name}.json`));
    const { user, system } = process.cpuUsage(start);
    const rate = run.metrics.warpInstructions / (user + system);
    console.log(
      `${name}, ${round}: ${rate.toFixed(1)} million warp instructions for each second of CPU, before timing`,
    );
  }
});
