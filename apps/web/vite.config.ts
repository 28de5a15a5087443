import react from '@vitejs/plugin-react';
import { defineConfig, type Plugin } from 'vite';

/** GraphiQL imports its editor in two steps, after it has rendered. This lets the browser load and parse both at once. */
const preloadEditor: Plugin = {
  name: 'preload-editor',
  transformIndexHtml(_html, { chunk, bundle = {} }) {
    const files = new Set(chunk?.dynamicImports);
    const tags = [];
    for (const file of files) {
      const imported = bundle[file];
      if (imported?.type !== 'chunk' || !imported.moduleIds.some((id) => id.includes('/monaco-'))) continue;
      for (const next of imported.imports) if (next !== chunk?.fileName) files.add(next);
      tags.push({
        tag: 'link',
        attrs: { rel: 'modulepreload', crossorigin: true, href: `./${file}` },
        injectTo: 'head' as const,
      });
    }
    return tags;
  },
};

export default defineConfig({
  appType: 'mpa',
  // The server puts the public URL's path before the pages' assets, and those find the others by relative URLs.
  base: './',
  plugins: [react(), preloadEditor],
  // Lets a worker load its formatter on demand.
  worker: { format: 'es' },
  build: {
    outDir: '../../dist/web',
    emptyOutDir: true,
    // The dashboard's Content Security Policy allows no data: URLs.
    assetsInlineLimit: 0,
    rolldownOptions: {
      input: { dashboard: 'index.html', playground: 'playground.html' },
      // GraphiQL's "use no memo" is meant for a compiler that has already run.
      checks: { moduleLevelDirective: false },
    },
    // The bundles are published with the package, and their licenses require the notices to be included.
    license: { fileName: 'licenses.md' },
    reportCompressedSize: false,
    // The editor's largest chunk is over 2 MB.
    chunkSizeWarningLimit: 3000,
  },
});
