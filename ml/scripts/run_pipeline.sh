#!/usr/bin/env bash
# Set up a pinned environment in .venv (or $DUANCI_VENV), then run one stage in it.
set -euo pipefail

root=$(cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/../.." && pwd)
venv=${DUANCI_VENV:-$root/.venv}
pins=$root/ml/constraints.txt

usage() {
    cat <<END
usage: run_pipeline.sh STAGE [OPTION...]

  download   check the shipped models and the dictionary, or fetch something by name
  export     make checked Core ML packages
  bundle     write app_resources/, running the stages above if need be
  test       run the tests
  setup      only make the environment

Any other duanci command, such as annotate, vocab or train, works as a stage too.
END
}

make_environment() {
    for python in python3.11 python3.12 python3.13 python3; do
        if "$python" -c 'import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 13))' \
            2>/dev/null && "$python" -m venv "$venv" >/dev/null 2>&1; then
            return
        fi
    done
    command -v uv >/dev/null && uv venv --quiet --seed --allow-existing --python 3.11 "$venv" && return
    echo "run_pipeline.sh: found no Python 3.11 to 3.13 with venv; install one, or install uv" >&2
    exit 1
}

set_up() {
    wanted=$({ echo "$root"; cat "$root/pyproject.toml" "$pins"; } | cksum)
    if [[ -x $venv/bin/python && $(cat "$venv/duanci-ready" 2>/dev/null) == "$wanted" ]]; then
        return
    fi
    echo "installing the pipeline in $venv; this takes a few minutes, once" >&2
    "$venv/bin/python" -m pip --version >/dev/null 2>&1 || make_environment
    # pip even where uv made the environment: it honours the machine's index settings.
    (cd "$root" && "$venv/bin/python" -m pip install --quiet -c ml/constraints.txt -e '.[dev]' >&2)
    echo "$wanted" >"$venv/duanci-ready"
}

case ${1:-} in
    "") usage >&2 && exit 2 ;;
    -h | --help) usage ;;
    setup) set_up ;;
    test)
        set_up
        cd "$root"
        exec "$venv/bin/python" -m pytest "${@:2}"
        ;;
    download | export | bundle | segment | lookup | annotate | vocab | evaluate | label | train | litsea)
        set_up
        exec "$venv/bin/duanci" "$@"
        ;;
    *) echo "run_pipeline.sh: no stage is called $1; see --help" >&2 && exit 2 ;;
esac
