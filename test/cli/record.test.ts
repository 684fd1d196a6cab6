import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { commandLine, ROOT } from '../support/cli';
import { copyTrace, countLine } from '../support/inputs';
import { scratchFolder, writeFile } from '../support/scratch';

const isLinux = process.platform === 'linux';
const hasCompiler = isLinux && !spawnSync('cc', ['--version']).error;

function compile(folder: string, name: string, source: string, ...flags: string[]) {
  const path = join(folder, name);
  execFileSync('cc', [...flags, '-o', path, writeFile(folder, `${name}.c`, source)]);
  return path;
}

/** Like an NVBit tool, it is preloaded, prints through stdio, and crashes while the program exits. */
const CRASHING_TOOL = `
#include <signal.h>
#include <stdio.h>
__attribute__((constructor)) static void start(void) { puts("${countLine(0, 700)}"); }
__attribute__((destructor)) static void end(void) { puts("${countLine(1, 700)}"); raise(SIGSEGV); }
`;

describe.skipIf(!hasCompiler)('record --tool', () => {
  test('keeps the counts that a crash at exit loses under plain redirection', async () => {
    const cli = commandLine();
    const tool = compile(cli.folder, 'my tools/count.so', CRASHING_TOOL, '-shared', '-fPIC');
    const program = compile(cli.folder, 'app', 'int main(void) { return 0; }');
    expect(spawnSync(program, { env: { LD_PRELOAD: './count.so' }, cwd: join(tool, '..') })).toMatchObject({
      signal: 'SIGSEGV',
      stdout: Buffer.alloc(0),
    });

    const { code, stdout, stderr } = await cli.run('record', '--json', '--tool', tool, '--', program);
    const { runs, recording } = JSON.parse(stdout);
    expect([code, recording.signal]).toEqual([0, 'SIGSEGV']);
    expect(stderr).toContain('was ended by SIGSEGV');
    expect(runs).toMatchObject([{ name: 'app', status: 'partial', metrics: { warpInstructions: 1400 } }]);
    expect(runs[0].diagnostics).toContainEqual(
      expect.objectContaining({ severity: 'error', message: expect.stringContaining('segmentation fault') }),
    );
    const again = await cli.json('diagnose', join(recording.folder, 'output.log'));
    expect(again.runs[0].diagnostics).toEqual(runs[0].diagnostics);
  });

  test('imports the traces that a tracer leaves in TRACES_FOLDER', async () => {
    const cli = commandLine();
    const tool = compile(cli.folder, 'tracer.so', '', '-shared', '-fPIC');
    writeFile(cli.folder, 'made/kernel-1.traceg', copyTrace(5));
    writeFile(cli.folder, 'made/kernelslist.g', 'kernel-1.traceg\n');
    const { runs } = await cli.json('record', '--tool', tool, '--', 'sh', '-c', 'cp -r made "$TRACES_FOLDER/traces"');
    expect(runs).toMatchObject([{ status: 'complete', traceKind: 'sass', metrics: { warpInstructions: 20 } }]);
  });
});

describe.skipIf(!isLinux)('record', () => {
  test('passes arguments as they are', async () => {
    const cli = commandLine();
    const args = ['two words', '$(touch stray)', '*', '', '--json', '--help', "it's;\nhere"];
    const script = `require('fs').writeFileSync('args', JSON.stringify(process.argv.slice(2))); console.log('${countLine(0, 5)}')`;
    const { runs } = await cli.json(
      'record',
      '--',
      process.execPath,
      writeFile(cli.folder, 'app.cjs', script),
      ...args,
    );
    expect(JSON.parse(readFileSync(join(cli.folder, 'args'), 'utf8'))).toEqual(args);
    expect(runs).toMatchObject([{ status: 'complete', metrics: { warpInstructions: 5 } }]);
  });

  test('saves output as it arrives, and imports it after Ctrl-C', async () => {
    const cli = commandLine();
    const script = `echo '${countLine(0, 5)}'; exec sleep 50`;
    const { child, outcome } = cli.start('record', '--json', '--out', 'saved', '--', 'sh', '-c', script);
    const log = join(cli.folder, 'saved', 'output.log');
    await vi.waitFor(() => expect(readFileSync(log, 'utf8')).toContain('kernel 0'), { timeout: 30_000 });
    child.kill('SIGINT');
    expect(JSON.parse((await outcome).stdout)).toMatchObject({
      runs: [{ metrics: { warpInstructions: 5 } }],
      recording: { signal: 'SIGINT' },
    });
  });

  test.each([
    ['a missing program', ['--', './absent'], /absent: cannot start it/],
    ['a missing tool', ['--tool', 'absent.so', '--', 'true'], /absent\.so: no such file/],
    ['a folder in use', ['--out', '.', '--', 'true'], /new or empty folder/],
    ['a program that prints no results', ['--', 'echo', 'hello'], /echo left no results.*\n.*output\.log: /],
  ])('refuses %s and stores nothing', async (_, args, message) => {
    const cli = commandLine();
    expect(await cli.run('record', ...args)).toMatchObject({ code: 1, stderr: expect.stringMatching(message) });
    expect((await cli.json('list')).runs).toEqual([]);
  });
});

describe.skipIf(!isLinux)('record --ncu', () => {
  /** Stands in for Nsight Compute: notes its arguments, writes a table, and ends as ncu does after a signal. */
  function withNcu(status: number) {
    const bin = scratchFolder();
    const table = join(ROOT, 'test', 'import', 'fixtures', 'ncu-raw.csv');
    const complaint = status ? `echo '==ERROR== The application returned an error code (${status}).'` : ':';
    const script = `#!/bin/sh
printf '%s\\n' "$@" > arguments
while [ "$1" != --log-file ]; do shift; done
{ ${complaint}; cat '${table}'; } > "$2"
exit ${status}`;
    writeFile(bin, 'ncu', script, 0o755);
    const cli = commandLine({ PATH: `${bin}${delimiter}${process.env.PATH}` });
    return { ...cli, given: () => readFileSync(join(cli.folder, 'arguments'), 'utf8').trim().split('\n') };
  }

  test("leaves the card's clocks alone, and imports the counters", async () => {
    const cli = withNcu(0);
    const { runs } = await cli.json('record', '--ncu', '--', './maze', '-n', '3');
    expect(runs).toMatchObject([{ name: 'maze', kind: 'measured', status: 'complete', metrics: { cycles: 8994 } }]);
    expect(cli.given().join(' ')).toMatch(/^--clock-control none --section .* \.\/maze -n 3$/);
  });

  test("takes the user's own counters in place of ours", async () => {
    const cli = withNcu(0);
    await cli.json('record', '--ncu-arg=--set=full', '--', './maze');
    expect(cli.given()).toContain('--set=full');
    expect(cli.given()).not.toContain('--metrics');
  });

  test('names the signal behind its exit status, once', async () => {
    const cli = withNcu(11);
    const { stdout, stderr } = await cli.run('record', '--json', '--ncu', '--out', 'saved', '--', './maze');
    const { runs } = JSON.parse(stdout);
    expect(stderr).toContain('how ncu reports SIGSEGV');
    expect(runs).toMatchObject([{ status: 'partial', kernels: { length: 2 } }]);
    expect(runs[0].diagnostics.filter(({ severity }) => severity === 'error')).toHaveLength(1);
    expect(existsSync(join(cli.folder, 'saved', 'ncu.csv'))).toBe(true);
  });
});
