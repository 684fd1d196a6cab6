/** The program that each task of a sweep's Slurm job array runs. */
import { runTask } from '../workbench/sweep/slurm/task';

const [folder, jobName] = process.argv.slice(2);
void runTask(folder, jobName, Number(process.env.SLURM_ARRAY_TASK_ID));
