import { spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { commandLine, LAUNCHER, ROOT } from '../support/cli';
import { copyTrace, countLine } from '../support/inputs';
import { writeFile } from '../support/scratch';

const names = ({ runs }) => runs.map(({ name }) => name);

describe('usage', () => {
  test.each([
    [['lsit'], /Did you mean 'list'/],
    [['list', '--colour'], /unknown option/],
    [['simulate', '--gpu', 'h100'], /missing required argument/],
    [['simulate', 'x', '--threads', '0'], /whole number from 1/],
    [['compare', '1', '2', '--fail-on', 'cycles'], /cycles:\+5%/],
    [['sweep', 'x.yaml', '--detach'], /needs '--executor slurm'/],
  ])('%j is wrong, and makes no workspace', async (args, message) => {
    const cli = commandLine();
    expect(await cli.run(...args)).toEqual({ code: 2, stdout: '', stderr: expect.stringMatching(message) });
    expect(existsSync(cli.db)).toBe(false);
  });

  test('the manual names every command and option that the help does', async () => {
    const cli = commandLine();
    const manual = readFileSync(join(ROOT, 'docs', 'command-line.md'), 'utf8');
    const listed = (await cli.run('--help')).stdout.split('Commands:')[1].match(/^ {2}(?!help)\w+/gm);
    expect(listed.length).toBeGreaterThan(10);
    for (const command of listed.map((line) => line.trim())) {
      const options = (await cli.run(command, '--help')).stdout.match(/(?<=^ {2}(-\w, )?)--[\w-]+/gm);
      for (const word of [`warpscope ${command}`, ...options]) expect(manual, command).toContain(word);
    }
  });

  test.skipIf(process.platform !== 'linux')('with no display, the window points to the command line', async () => {
    const { code, stderr } = await commandLine({ DISPLAY: '', WAYLAND_DISPLAY: '' }).run();
    expect([code, stderr]).toEqual([1, expect.stringMatching(/^warpscope: there is no display.*--help\n$/)]);
  });
});

describe('runs', () => {
  test('are not removed by a word that is the id of one and the name of another', async () => {
    const cli = commandLine();
    const log = writeFile(cli.folder, 'copy.traceg', copyTrace(1));
    for (const name of ['first', '1']) await cli.json('import', log, '--name', name);
    expect(await cli.run('remove', 1)).toMatchObject({ code: 1, stderr: expect.stringContaining('runs 1, 2') });
    expect(await cli.json('remove', 'id:1')).toEqual({ removed: [1] });
  });

  test('are imported, renamed, found by name and tag, and removed', async () => {
    const cli = commandLine();
    const log = writeFile(cli.folder, 'blur.log', `${countLine(0, 100)}\n`);
    await cli.json('import', log, '--name', 'before', '--tag', 'old', '--tag', 'blur');
    const again = await cli.run('import', log, '--name', 'before');
    expect(again).toMatchObject({ code: 0, stderr: expect.stringContaining('run 2 repeats run 1') });
    expect(await cli.run('remove', 'before')).toMatchObject({ code: 1, stderr: expect.stringContaining('say which') });

    await cli.json('edit', 'before', '--name', 'after', '--tag', 'blur', '--note', 'unrolled');
    expect((await cli.json('show', 'after')).runs).toMatchObject([{ id: 2, tags: ['blur'], note: 'unrolled' }]);
    expect(names(await cli.json('list', '--tag', 'blur', '--tag', 'old'))).toEqual(['before']);
    expect(names(await cli.json('list', 'AFT'))).toEqual(['after']);

    expect((await cli.run('remove', 'before', 'absent')).code).toBe(1);
    expect(await cli.json('remove', 'before')).toEqual({ removed: [1] });
    expect(names(await cli.json('list'))).toEqual(['after']);
  });

  test('one bad file fails the import, and the others are stored', async () => {
    const cli = commandLine();
    writeFile(cli.folder, 'good.log', countLine(0, 100));
    writeFile(cli.folder, 'letter.txt', 'Dear all,\n');
    const { code, stdout, stderr } = await cli.run('import', '--json', 'letter.txt', 'good.log');
    expect([code, names(JSON.parse(stdout))]).toEqual([1, ['good']]);
    expect(stderr).toMatch(/^error: .*letter\.txt: [^\n]+\n$/);
  });

  test("a file's control characters never reach the terminal", async () => {
    const cli = commandLine();
    writeFile(cli.folder, 'copy.traceg', copyTrace(1, 'copy\x1b[2J'));
    for (const args of [
      ['import', 'copy.traceg', '--name', 'x\x1b]0;title\x07'],
      ['list'],
      ['show', 1, '--kernel', 1],
    ]) {
      const { code, stdout, stderr } = await cli.run(...args);
      expect([code, (stdout + stderr).includes('\x1b')]).toEqual([0, false]);
    }
  });

  test('compare gates on a limit', async () => {
    const cli = commandLine();
    await cli.json('import', ...[100, 110].map((count) => writeFile(cli.folder, `${count}.log`, countLine(0, count))));
    const gate = (limit: string) => cli.run('compare', 1, 2, '--fail-on', `warpInstructions:${limit}`);
    expect(await gate('+11%')).toMatchObject({ code: 0, stdout: expect.stringContaining('+10%') });
    expect(await gate('+9%')).toMatchObject({ code: 3, stderr: expect.stringMatching(/^error: /) });
  });
});

describe('the file', () => {
  /** Random addresses do not compress. */
  const scattered = (blocks: number) =>
    copyTrace(blocks).replace(/4 1 0x\w+ 4/g, () =>
      `4 0 ${randomBytes(160).toString('hex').replace(/.{10}/g, '0x7f$& ')}`.trim(),
    );

  test('shrinks when a run is removed', async () => {
    const cli = commandLine();
    await cli.json('import', writeFile(cli.folder, 'large.traceg', scattered(8000)));
    expect(statSync(cli.db).size).toBeGreaterThan(2e6);
    await cli.json('remove', 1);
    expect(statSync(cli.db).size).toBeLessThan(1e5);
    expect(readdirSync(cli.folder).sort()).toEqual(['large.traceg', 'workspace.db']);
  });

  test.runIf(process.platform === 'linux')('simulates under a limit on virtual memory, as clusters set one', () => {
    const cli = commandLine();
    const trace = writeFile(cli.folder, 'small.traceg', copyTrace(4));
    const limited = ['-c', 'ulimit -v 6000000; exec "$@"', 'sh', process.execPath, LAUNCHER];
    const { stdout } = spawnSync('sh', [...limited, 'simulate', '--json', '--db', cli.db, trace], { encoding: 'utf8' });
    expect(JSON.parse(stdout).runs).toMatchObject([{ kind: 'simulated', status: 'complete' }]);
  });

  test.skipIf(process.platform === 'win32').each(['import', 'simulate --threads 1', 'simulate --threads 2'])(
    'keeps its runs when it may not grow under %s, and works on afterwards',
    async (command) => {
      const cli = commandLine();
      const kept = await cli.json('import', writeFile(cli.folder, 'small.traceg', copyTrace(4)));
      const large = writeFile(cli.folder, 'large.traceg', scattered(8000));
      const limited = ['-c', 'trap "" XFSZ; ulimit -f 1000; exec "$@"', 'sh', process.execPath, LAUNCHER];
      expect(
        spawnSync('sh', [...limited, ...command.split(' '), '--db', cli.db, large], { encoding: 'utf8' }),
      ).toMatchObject({
        status: 1,
        stderr: expect.stringMatching(/^error: .*workspace\.db: .*full\. The runs stored before are intact\n$/),
      });
      expect((await cli.json('show', 1)).runs).toEqual(kept.runs);
      expect((await cli.json('import', large)).runs).toMatchObject([{ id: 2, status: 'complete' }]);
    },
  );
});
