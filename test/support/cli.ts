import { spawn, type ChildProcess } from 'node:child_process';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { scratchFolder } from './scratch';

export const ROOT = join(import.meta.dirname, '..', '..');
export const LAUNCHER = join(ROOT, 'scripts', 'warpscope.cjs');

export interface Outcome {
  code: number | null;
  stdout: string;
  stderr: string;
}

export function outcomeOf(child: ChildProcess): Promise<Outcome> {
  const output = { stdout: '', stderr: '' };
  child.stdout?.setEncoding('utf8').on('data', (text) => (output.stdout += text));
  child.stderr?.setEncoding('utf8').on('data', (text) => (output.stderr += text));
  return new Promise((resolve) => child.on('close', (code) => resolve({ code, ...output })));
}

/** The built command line, in a scratch folder with a workspace of its own. */
export function commandLine(env: NodeJS.ProcessEnv = {}) {
  const folder = scratchFolder();
  const db = join(folder, 'workspace.db');

  function start(...args: unknown[]) {
    const options = { cwd: folder, env: { ...process.env, WARPSCOPE_DB: db, ...env } };
    const child = spawn(process.execPath, [LAUNCHER, ...args.map(String)], options);
    onTestFinished(() => void child.kill('SIGKILL'));
    return { child, outcome: outcomeOf(child) };
  }

  const run = (...args: unknown[]) => start(...args).outcome;

  /** The JSON of a command that must succeed. */
  async function json(command: string, ...args: unknown[]) {
    const { code, stdout, stderr } = await run(command, '--json', ...args);
    if (code !== 0) throw new Error(`${command} ended with ${code}: ${stderr}`);
    return JSON.parse(stdout);
  }

  return { folder, db, start, run, json };
}
