import { spawn } from 'node:child_process';
import { delimiter, dirname, join } from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import { outcomeOf } from '../support/cli';
import { scratchFolder } from '../support/scratch';

/** These tests take minutes and need the registry, so they run where this is set, as `.ci/run` does. */
export const IS_WANTED = Boolean(process.env.WARPSCOPE_TEST_PACKAGE) && process.platform === 'linux';
export const NOT_WANTED = 'set WARPSCOPE_TEST_PACKAGE=1, on Linux';
export const SLOW = { timeout: 900_000 };

/** A user's shell, in an empty folder: with the Node that `npm test` was started under, and nothing of npm's script. */
export function userShell(more: NodeJS.ProcessEnv = {}) {
  const folder = scratchFolder();
  const node = dirname(process.env.npm_node_execpath ?? process.execPath);
  const inherited = Object.entries(process.env).filter(([name]) => !/^(npm_(?!config_registry)|NODE_ENV$)/.test(name));
  const env = {
    ...Object.fromEntries(inherited),
    PATH: `${node}${delimiter}${process.env.PATH}`,
    WARPSCOPE_DB: join(folder, 'workspace.db'),
    XDG_CONFIG_HOME: folder,
    ...more,
  };

  function start(program: string, args: string[], options: { cwd?: string; env?: NodeJS.ProcessEnv } = {}) {
    const child = spawn(program, args, { cwd: options.cwd ?? folder, env: { ...env, ...options.env } });
    const outcome = outcomeOf(child);
    onTestFinished(async () => void (child.kill() && (await outcome)));
    return outcome;
  }

  /** The output of a command that must succeed. */
  async function run(...command: Parameters<typeof start>) {
    const { code, stdout, stderr } = await start(...command);
    expect(code, `${command[0]} ${command[1].join(' ')}\n${stdout}${stderr}`).toBe(0);
    return stdout;
  }

  return { folder, start, run };
}

/** A window imports the paths that it is given once its page is up, so the run shows that it is. */
export function waitForRuns(list: () => Promise<string>, count: number) {
  return vi.waitFor(async () => expect(JSON.parse(await list()).runs).toHaveLength(count), {
    timeout: 90_000,
    interval: 1000,
  });
}
