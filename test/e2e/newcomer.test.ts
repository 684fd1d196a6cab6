import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { scratchFolder } from '../support/scratch';
import { openWindow, SAMPLES } from './driver';

test(
  'a newcomer simulates a trace on two GPUs, exports a report, and finds it all again',
  { timeout: 300_000 },
  async () => {
    const folder = scratchFolder();
    let ui = await openWindow(folder);
    onTestFinished(() => ui.close());
    await ui.page.getByRole('button', { name: /bfs/i }).first().waitFor();
    expect(await ui.seriousViolations()).toEqual([]);

    await ui.drop(join(SAMPLES, 'traces', 'bfs'));
    await ui.panel('Kernels').getByRole('button', { name: 'expand', exact: true }).waitFor();
    await ui.view('Instructions');
    expect(await ui.chartText('Opcode mix')).toEqual(expect.arrayContaining(['Integer', 'Global memory']));
    await ui.button('Simulate…').click();

    expect(await ui.dialog.getByRole('checkbox', { name: /H100/ }).isChecked()).toBe(true);
    await ui.dialog.getByRole('checkbox', { name: /A100/ }).check();
    await Promise.all([
      ui.page.getByRole('progressbar', { name: 'Simulating bfs on a100' }).waitFor({ state: 'attached' }),
      ui.button('Simulate').click(),
    ]);
    await ui.chips.nth(1).waitFor();
    await ui.view('Overview');
    const names = await ui.chips.allTextContents();
    expect(names).toEqual([expect.stringMatching(/h100/i), expect.stringMatching(/a100/i)]);
    const cycles = () => ui.page.getByRole('group', { name: 'Cycles', exact: true }).locator('.card-line');
    await cycles().nth(1).waitFor();
    const shown = await cycles().allTextContents();
    expect(shown).toEqual([expect.stringMatching(/^[\d.,]+ k? ?cycles$/), expect.stringMatching(/cycles[+−×][\d.]+/)]);

    const report = join(folder, 'report.html');
    await ui.choose(report);
    await ui.button('Export').click();
    await ui.page.getByRole('menuitem', { name: /HTML/ }).click();
    await ui.page.getByText('Saved report.html').waitFor();
    for (const text of [...names, 'expand', '<svg']) expect(readFileSync(report, 'utf8')).toContain(text);
    expect(ui.errors).toEqual([]);

    await ui.close();
    ui = await openWindow(folder);
    await cycles().nth(1).waitFor();
    expect(await ui.chips.allTextContents()).toEqual(names);
    expect(await cycles().allTextContents()).toEqual(shown);
    expect(await ui.page.getByRole('treeitem', { level: 2 }).count()).toBe(3);
  },
);
