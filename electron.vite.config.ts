import { globSync } from 'node:fs';
import { basename } from 'node:path';
import react from '@vitejs/plugin-react';
import { defineConfig } from 'electron-vite';

const workers = Object.fromEntries(globSync('src-main/**/*.worker.ts').map((path) => [basename(path, '.ts'), path]));

export default defineConfig({
  main: {
    build: {
      rollupOptions: {
        input: { app: 'src-main/app/main.ts', cli: 'src-main/cli/main.ts', ...workers },
        // Shared chunks stay beside the entries: runtime/paths.ts counts on that depth.
        output: { format: 'es', chunkFileNames: '[name]-[hash].js' },
      },
    },
  },
  preload: {
    // A sandboxed preload must be CommonJS.
    build: { rollupOptions: { input: { preload: 'src-main/app/preload.ts' }, output: { format: 'cjs' } } },
  },
  renderer: {
    root: 'src-renderer',
    plugins: [react()],
    build: { rollupOptions: { input: 'src-renderer/index.html' } },
  },
});
