# Sourced by the other scripts: takes `--keep FOLDER` from their arguments, sets $environment, and provides uv.
if [[ ${1:-} == --keep ]]; then
  environment=$(realpath -m "$2")
  mkdir -p "$environment"
  shift 2
else
  environment=$(mktemp -d)
  trap 'rm -rf "$environment"' EXIT
fi
unset PYTHONPATH

if ! command -v uv >/dev/null; then
  "${PYTHON:-python3}" -m venv "$environment/tools"
  "$environment/tools/bin/pip" install -q uv
  PATH=$PATH:$environment/tools/bin
fi
