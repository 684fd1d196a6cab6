/** Installs a checkout's packages and builds it, each only where that is needed. */
const { hash } = require('node:crypto');
const {
  appendFileSync,
  existsSync,
  globSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  statSync,
  unlinkSync,
  writeFileSync,
} = require('node:fs');
const { basename, join } = require('node:path');
const { run } = require('./install.cjs');

const ROOT = join(__dirname, '..');
const MODULES = join(ROOT, 'node_modules');
const COMMON_SOURCES = ['package-lock.json', 'electron.vite.config.ts', 'src-shared/**'];
/** The parts that are built apart, since the command line needs only `main`. */
const PARTS = {
  main: { sources: ['src-main/**', 'scripts/chip.mjs'], folder: 'main' },
  window: { sources: ['src-renderer/**', 'src-main/app/**'], folder: 'renderer' },
};

/** @type {(path: string) => string | undefined} */
function readIfThere(path) {
  return existsSync(path) ? readFileSync(path, 'utf8') : undefined;
}

/** @type {(path: string) => boolean} */
function isLink(path) {
  return existsSync(path) && lstatSync(path).isSymbolicLink();
}

/** Whether a package that the lockfile asks for is missing, or of another version. */
function isInstallStale() {
  const installed = JSON.parse(readIfThere(join(MODULES, '.package-lock.json')) ?? '{"packages":{}}').packages;
  const wanted = JSON.parse(readFileSync(join(ROOT, 'package-lock.json'), 'utf8')).packages;
  return Object.entries(wanted).some(
    ([path, { version, optional }]) => path && !optional && installed[path]?.version !== version,
  );
}

function installPackages() {
  // A linked node_modules belongs to another checkout, and `npm ci` would empty it.
  if (isLink(MODULES) || !isInstallStale()) return;
  console.error('warpscope: installing packages');
  run('npm', ['ci', '--no-global', '--include=dev', '--ignore-scripts'], ROOT);
}

/** The script that a package installs as a command. @type {(name: string, command?: string) => string} */
function toolPath(name, command = name) {
  const { bin } = require(join(MODULES, name, 'package.json'));
  return join(MODULES, name, typeof bin === 'string' ? bin : bin[command]);
}

/** @type {(patterns: string[]) => string} */
function fingerprint(patterns) {
  const files = globSync(patterns, { cwd: ROOT }).sort();
  return hash('sha256', files.map((file) => `${file} ${statSync(join(ROOT, file)).mtimeMs}`).join('\n'));
}

/** The GPU's timing model. It takes in some of AssemblyScript's library, whose notice goes with the others. */
function buildChip() {
  run(process.execPath, ['scripts/chip.mjs', 'src-main/simulator/chip/exports.ts', 'out/main/chip.wasm'], ROOT);
  const notices = ['NOTICE', 'LICENSE'].map((name) => readFileSync(join(MODULES, 'assemblyscript', name), 'utf8'));
  appendFileSync(join(ROOT, 'out', 'main', 'LICENCES.md'), `\n## assemblyscript (Apache-2.0)\n\n${notices.join('\n')}`);
}

/** @type {(parts: (keyof typeof PARTS)[]) => void} */
function build(parts) {
  // An installed package comes built, and without its sources.
  if (!existsSync(join(ROOT, 'src-main'))) return;
  installPackages();
  for (const part of parts) {
    const stamp = join(ROOT, 'out', PARTS[part].folder, '.sources');
    const sources = fingerprint([...COMMON_SOURCES, ...PARTS[part].sources]);
    if (readIfThere(stamp) === sources) continue;
    console.error(`warpscope: building (${part})`);
    run(process.execPath, [toolPath('electron-vite'), 'build', '--ignoreConfigWarning', '--mode', part], ROOT);
    if (part === 'main') buildChip();
    writeFileSync(stamp, sources);
  }
}

/** Writes the library's declarations. */
function declareTypes() {
  run(process.execPath, [toolPath('typescript', 'tsc'), '--project', 'tsconfig.library.json'], ROOT);
  // They describe a CommonJS build.
  writeFileSync(join(ROOT, 'out', 'types', 'package.json'), '{ "type": "commonjs" }\n');
}

/**
 * `npm install --global <git URL>` prepares its temporary clone with a second npm, which inherits the global mode: that
 * links the clone into the prefix, in place of the folder that the first is filling. This puts the folder back. The
 * dependencies that were in it come again with the package, which bundles them.
 */
function unlinkTemporaryClone() {
  const { npm_config_global_prefix: prefix = '', _PACOTE_NO_PREPARE_: isSecondNpm } = process.env;
  const link = join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules', 'warpscope');
  if (isSecondNpm || !basename(ROOT).startsWith('git-clone') || !isLink(link) || realpathSync(link) !== ROOT) return;
  unlinkSync(link);
  mkdirSync(link);
}

module.exports = { ROOT, build, declareTypes, installPackages, toolPath, unlinkTemporaryClone };
