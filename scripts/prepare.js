// npm runs this before it packs, links or installs from git, and also after `npm ci` in a clone.
const { npm_config_global, npm_config_install_links, npm_package_resolved, _PACOTE_NO_PREPARE_ } =
  process.env;

// npm would report success, and leave a link to the temporary clone that it has deleted.
const isFromGit = Boolean(_PACOTE_NO_PREPARE_);
if (isFromGit && npm_config_global && !npm_config_install_links) {
  console.error('To install kubetide globally from git, add --install-links to the command.');
  process.exit(1);
}

// A clone's own install has not resolved the package, and needs no build.
if (npm_package_resolved) await import('./ensure-built.js');
