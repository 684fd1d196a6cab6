/** The npm scripts. Each finds a suitable Node, installs and builds first, so a fresh clone needs no step before it. */
const { delimiter, dirname, join } = require('node:path');
const { findNode, handOver, isSuitableNode, reportFailure } = require('./runtime.cjs');

/** @type {(args: string[]) => void} */
function runTask([task, ...args]) {
  const { ROOT, build, installPackages, toolPath } = require('./checkout.cjs');
  /** @type {(...args: string[]) => void} */
  const node = (...args) => handOver(process.execPath, args);
  /** @type {(...args: string[]) => void} */
  const warpscope = (...args) => {
    build(['main']);
    // npm has moved to the package's root, and the user's paths are relative to where they were.
    process.chdir(process.env.INIT_CWD ?? ROOT);
    node(join(__dirname, 'warpscope.cjs'), ...args);
  };
  /** @type {Record<string, () => void>} */
  const tasks = {
    build: () => build(args.includes('main') ? ['main'] : ['main', 'window']),
    start: () => warpscope('open', ...args),
    cli: () => warpscope(...args),
    test: () => node(toolPath('vitest'), 'run', ...args),
    bench: () => node(toolPath('vitest'), 'run', '--config', 'vitest.bench.config.ts', ...args),
  };
  installPackages();
  tasks[task]();
}

try {
  const node = isSuitableNode() ? process.execPath : findNode();
  process.env.PATH = `${dirname(node)}${delimiter}${process.env.PATH}`;
  if (isSuitableNode()) runTask(process.argv.slice(2));
  else handOver(node, process.argv.slice(1));
} catch (error) {
  reportFailure(error);
}
