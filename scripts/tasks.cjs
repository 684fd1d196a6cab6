/** The npm scripts. Each finds a suitable Node, installs and builds first, so a fresh clone needs no step before it. */
const { spawnSync } = require('node:child_process');
const { delimiter, dirname, join } = require('node:path');
const { findNode, handOver, isSuitableNode, reportFailure } = require('./runtime.cjs');

/** A package, its command and the arguments. */
const LINTERS = [
  ['typescript', 'tsc'],
  ['typescript', 'tsc', '--project', 'scripts'],
  ['eslint', 'eslint', '--max-warnings', '0', '.'],
  ['prettier', 'prettier', '--check', '.'],
  ['dependency-cruiser', 'depcruise', 'src-main', 'src-renderer', 'src-shared'],
];

/** @type {(args: string[]) => void} */
function runTask([task, ...args]) {
  const { ROOT, build, declareTypes, installPackages, toolPath, unlinkTemporaryClone } = require('./checkout.cjs');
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
    lint: () => {
      const failed = LINTERS.filter(([name, command, ...flags]) => {
        console.log(`> ${command} ${flags.join(' ')}`);
        return spawnSync(process.execPath, [toolPath(name, command), ...flags], { stdio: 'inherit' }).status !== 0;
      });
      process.exitCode = failed.length > 0 ? 1 : 0;
    },
    dist: () => node(toolPath('electron-builder'), ...require('./window.cjs').prepareDistribution(), ...args),
    // npm runs this for `npm pack`, and for an install from a git URL.
    prepare: () => {
      build(['main', 'window']);
      declareTypes();
      unlinkTemporaryClone();
    },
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
