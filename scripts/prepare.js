// npm runs this before it packs, links or installs from git, and also after `npm ci` in a clone, which needs no build.
// Only in the first cases has it resolved the package.
if (process.env.npm_package_resolved) await import('./ensure-built.js');
