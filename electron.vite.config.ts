import { globSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import react from '@vitejs/plugin-react';
import { defineConfig, type UserConfig } from 'electron-vite';

/** `src-main/cli/main.ts` becomes `cli.cjs`, and `…/job.worker.ts` becomes `job.worker.cjs`. */
const entries = Object.fromEntries([
  ...globSync('src-main/*/main.ts').map((path) => [basename(dirname(path)), path]),
  ...globSync('src-main/**/*.worker.ts').map((path) => [basename(path, '.ts'), path]),
]);

/** The notices of the packages that a build has taken in. */
const license = { fileName: 'LICENCES.md' };

const main: UserConfig = {
  main: {
    build: {
      license,
      rollupOptions: {
        input: entries,
        preserveEntrySignatures: 'allow-extension',
        // With `topLevelVar` below, this lets V8 treat the engines' constants as constants.
        optimization: { inlineConst: { mode: 'all', pass: 2 } },
        // CommonJS loads some tens of milliseconds sooner than ES modules do; it rules out top-level await.
        // Shared chunks stay beside the entries: runtime/paths.ts counts on that depth.
        output: {
          format: 'cjs',
          topLevelVar: false,
          entryFileNames: '[name].cjs',
          chunkFileNames: '[name]-[hash].cjs',
          // The LGPL asks that users can replace this library, so it keeps a file of its own.
          codeSplitting: { groups: [{ name: 'node-liblzma', test: /node_modules.node-liblzma/ }] },
        },
      },
    },
  },
};

const window: UserConfig = {
  preload: {
    // A sandboxed preload must be CommonJS.
    build: { rollupOptions: { input: { preload: 'src-main/app/preload.ts' }, output: { format: 'cjs' } } },
  },
  renderer: {
    root: 'src-renderer',
    plugins: [react()],
    build: { license, minify: true, rollupOptions: { input: 'src-renderer/index.html' } },
  },
};

/** `--mode main` and `--mode window` build one part; see scripts/checkout.cjs. */
export default defineConfig(({ mode }) => ({ main, window })[mode] ?? { ...main, ...window });
