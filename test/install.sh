#!/usr/bin/env bash
# Installs the committed checkout into a temporary folder in each of the ways given (by default, all), as this user and
# with this Node, and sees it monitor the cluster in KUBETIDE_TEST_KUBECONFIG and serve its dashboard.
set -euo pipefail

kubeconfig=$(realpath "${KUBETIDE_TEST_KUBECONFIG:?must be an admin kubeconfig of a disposable cluster}")
checkout=$(realpath "$(dirname "$0")/..")
work=$(mktemp -d)
server=
trap '[[ -z $server ]] || stop; rm -rf "$work"' EXIT
# Neither the tester's settings nor those that `npm run` passes on are a new user's.
unset "${!KUBETIDE_@}" "${!npm_@}"
export KUBECONFIG=/dev/null

stop() {
  local pid=$server
  server=
  kill "$pid" && wait "$pid"
}

eventually() {
  for _ in {1..120}; do
    "$@" && return
    sleep 1
  done
  echo "Gave up waiting for: $*" >&2
  cat log >&2
  return 1
}

# Each leaves the command in ./bin.
install_tarball() {
  git clone --quiet "$checkout" clone
  (cd clone && npm pack --loglevel=error --pack-destination ..)
  rm -rf clone
  npm install --global --prefix "$PWD" ./kubetide-*.tgz
}
install_git() {
  echo '{}' >package.json
  npm install "git+file://$checkout"
  ln -s node_modules/.bin bin
}
install_git-global() {
  npm install --global --install-links --prefix "$PWD" "git+file://$checkout"
}

burner_is_at_its_limit() {
  bin/kubetide top workloads burner -n known | grep -E ' burner .* (9[0-9]|10[0-9])m '
}

check() {
  export KUBETIDE_DATA_DIR=$PWD/data
  bin/kubetide serve --listen 127.0.0.1:0 --interval 10s >log 2>&1 &
  server=$!
  eventually grep -qs 'kubetide is ready' log
  bin/kubetide cluster add --kubeconfig "$kubeconfig" --name real --yes 2>>log || { cat log >&2 && false; }
  eventually burner_is_at_its_limit

  local url page assets asset
  url=$(node -p "require('./data/server.json').url")
  for page in / /playground; do
    assets=$(curl -fsS "$url$page" | grep -oE '/assets/[^"]+')
    for asset in $assets; do curl -fsS -o /dev/null "$url$asset"; done
    echo "$page and its $(wc -w <<<"$assets") assets are served."
  done
  stop
}

(($# > 0)) || set -- tarball git git-global
for way; do
  echo "== $way, as $(id -un), on Node $(node --version) with npm $(npm --version)"
  mkdir "$work/$way" && cd "$work/$way"
  "install_$way"
  check
  echo "Passed, on PostgreSQL $(<data/postgres/data/PG_VERSION)."
done
