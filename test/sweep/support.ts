import { stringify } from 'yaml';
import { commandLine } from '../support/cli';
import { ACCELERATOR, copyTrace, DOUBLING_PTX, matrixProduct } from '../support/inputs';
import { writeFile } from '../support/scratch';

const LAUNCH = {
  ptx: 'twice.ptx',
  buffers: [{ name: 'data', type: 'u32', count: 64 }],
  launches: [{ kernel: 'twice', grid: [8], block: [64], args: [{ buffer: 'data' }] }],
};

/** The command line, beside a folder `study` with workloads of every kind. */
export function study(env?: NodeJS.ProcessEnv) {
  const cli = commandLine(env);
  const write = (name: string, content: string) => writeFile(cli.folder, `study/${name}`, content);
  write('short.traceg', copyTrace(40));
  write('long.traceg', copyTrace(400));
  write('twice.ptx', DOUBLING_PTX);
  write('twice.json', JSON.stringify(LAUNCH));
  write('tiny.yaml', ACCELERATOR);
  write('layers/small.yaml', matrixProduct(8));
  write('layers/large.yaml', matrixProduct(32));

  function startSweep(definition: object | string, ...args: string[]) {
    write('sizes.yaml', typeof definition === 'string' ? definition : stringify(definition));
    const { child, outcome } = cli.start('sweep', 'study/sizes.yaml', '--json', ...args);
    const result = outcome.then(({ code, stdout, stderr }) => ({ code, stderr, ...JSON.parse(stdout || '{}') }));
    return { child, result };
  }

  const sweep = (...args: Parameters<typeof startSweep>) => startSweep(...args).result;
  return { ...cli, write, startSweep, sweep };
}

export const statuses = ({ points }) => points.map(({ status }) => status);
export const metricsOf = ({ points }) => points.map(({ metrics }) => metrics);
