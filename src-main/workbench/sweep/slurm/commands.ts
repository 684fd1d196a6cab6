/** Slurm's own commands. Arguments pass as they are, with no shell. */
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { InputError } from '../../../../src-shared/diagnostic';
import type { SlurmOptions } from '../../../../src-shared/sweep';

/** Slurm's default, for a site that does not let users read its configuration. */
const DEFAULT_ARRAY_SIZE = 1001;

/** Slurm reuses ids, so a job is known by its name too. */
export interface ArrayJob {
  id: string;
  name: string;
}

async function slurm(command: string, args: string[], cwd?: string): Promise<string> {
  try {
    return (await promisify(execFile)(command, args, { cwd })).stdout.trim();
  } catch (error) {
    const { code, stderr, message } = error as { code?: string; stderr?: string; message: string };
    throw new InputError(
      code === 'ENOENT'
        ? `${command} is not on the PATH; is this a Slurm cluster's login node?`
        : stderr?.trim() || message,
    );
  }
}

export async function largestArray(): Promise<number> {
  const configuration = await slurm('scontrol', ['show', 'config']).catch(() => '');
  return Number(/^MaxArraySize\s*=\s*(\d+)/m.exec(configuration)?.[1]) || DEFAULT_ARRAY_SIZE;
}

export interface Submission {
  name: string;
  tasks: number;
  /** The tasks' working folder. `log` is relative to it. */
  folder: string;
  log: string;
  command: string[];
}

export async function submitArray(
  { name, tasks, folder, log, command }: Submission,
  options: SlurmOptions,
): Promise<ArrayJob> {
  const flags = {
    'job-name': name,
    array: `0-${tasks - 1}${options.parallel ? `%${options.parallel}` : ''}`,
    output: log,
    partition: options.partition,
    account: options.account,
    time: options.time,
    mem: options.memory,
  };
  const ours = Object.entries(flags).flatMap(([flag, value]) => (value === undefined ? [] : `--${flag}=${value}`));
  // The last of a repeated flag counts, and following the job depends on ours.
  const answer = await slurm('sbatch', [...(options.options ?? []), '--parsable', ...ours, ...command], folder);
  const id = /^(\d+)(;.*)?$/m.exec(answer)?.[1];
  if (!id) throw new InputError(`sbatch gave no job id: ${answer}`);
  return { id, name };
}

/** The states of the tasks that are waiting or running. Asking by name, unlike by id, is no error once a job is forgotten. */
export async function activeTasks({ name }: ArrayJob): Promise<string[]> {
  const states = await slurm('squeue', ['--noheader', '--all', '--array', `--name=${name}`, '--format=%T']);
  return states.split('\n').filter(Boolean);
}

export async function cancelArray({ name }: ArrayJob): Promise<void> {
  await slurm('scancel', [`--name=${name}`]);
}
