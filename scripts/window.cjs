/** Starts Electron, and a virtual display for the tests that drive it. */
const { execFileSync, spawn } = require('node:child_process');
const { dirname } = require('node:path');
const { ROOT, build } = require('./checkout.cjs');
const { findElectron, findXvfb } = require('./install.cjs');
const { SetupError, handOver } = require('./runtime.cjs');

function hasDisplay() {
  return process.platform !== 'linux' || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);
}

/** @type {(paths: string[]) => Promise<void>} */
async function openWindow(paths) {
  if (!hasDisplay()) {
    const cli = process.env.npm_lifecycle_event === 'start' ? 'npm run cli -- --help' : 'warpscope --help';
    throw new SetupError(`there is no display to open the window on. The command line needs none: ${cli}`);
  }
  build(['main', 'window']);
  const electron = findElectron();
  delete process.env.ELECTRON_RUN_AS_NODE;
  // Chromium refuses to start as root with its sandbox on.
  handOver(electron, [ROOT, ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []), ...paths]);
}

/**
 * Builds the window, and sets WARPSCOPE_ELECTRON and DISPLAY for whatever drives it. Returns what ends the display.
 * @type {() => Promise<() => void>}
 */
async function prepareWindow() {
  build(['main', 'window']);
  process.env.WARPSCOPE_ELECTRON = findElectron();
  if (hasDisplay()) return () => {};
  const args = ['-displayfd', '1', '-screen', '0', '1920x1200x24', '-nolisten', 'tcp'];
  const server = spawn(findXvfb(), args, { stdio: ['ignore', 'pipe', 'ignore'] });
  const number = await new Promise((resolve, reject) => {
    server.stdout.once('data', resolve);
    server.once('exit', (code) => reject(new SetupError(`Xvfb ended with code ${code}`)));
  });
  process.env.DISPLAY = `:${parseInt(number)}`;
  return () => void server.kill();
}

/** Builds the window, and returns the arguments with which electron-builder packs the Electron that is at hand. */
function prepareDistribution() {
  build(['main', 'window']);
  const electron = findElectron();
  // electron-builder finds the official build where the electron package left it.
  if (electron.includes('node_modules')) return [];
  const env = { ...process.env, ELECTRON_RUN_AS_NODE: '1' };
  const version = execFileSync(electron, ['-p', 'process.versions.electron'], { env, encoding: 'utf8' }).trim();
  console.error(`warpscope: packing Electron ${version} as a folder; installers need downloads from GitHub`);
  return ['--dir', `--config.electronDist=${dirname(electron)}`, `--config.electronVersion=${version}`];
}

module.exports = { openWindow, prepareDistribution, prepareWindow };
