#!/usr/bin/env bash
# The GitHub Action of action.yml: it installs vervet, and runs `check` and each `test`, also after one has failed.
set -euo pipefail
fail() { echo "vervet action: $*" >&2 && exit 2; }
is_blank() { [[ $1 != *[![:space:]]* ]]; }

install() {
  local archive=$INPUT_ARCHIVE version name release
  if [[ -z $archive ]]; then
    version=$(sed -n 's/^project(vervet VERSION \([^ ]*\).*/\1/p' "$GITHUB_ACTION_PATH/CMakeLists.txt")
    name=vervet-$version-linux-$(uname -m).tar.gz
    release=$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/v$version
    archive=$home/$name
    curl -fsSL --retry 3 -o "$archive" "$release/$name" -o "$home/SHA256SUMS" "$release/SHA256SUMS" --fail-early ||
      fail "cannot download $release/$name; give the input 'archive' the path of a copy"
    (cd "$home" && sha256sum --check --ignore-missing --quiet SHA256SUMS) || fail "$name does not have its checksum"
  fi
  tar -xz --strip-components=1 -C "$home" <"$archive" || fail "cannot unpack $archive"
  [[ -x $home/bin/vervet ]] || fail "$archive has no program"
  echo "$home/bin" >>"$GITHUB_PATH"
}

# Runs vervet with the words of $1 after the other arguments. xargs knows quotes, and expands nothing.
run() {
  local words code=0
  xargs printf '%s\0' <<<"$1" >"$home/words" || fail "a quote is not closed in: $1"
  mapfile -d '' words <"$home/words"
  "$home/bin/vervet" "${@:2}" "${words[@]}" </dev/null || code=$?
  ((result != 0)) || result=$code
}

home=$(mktemp -d "$RUNNER_TEMP/vervet.XXXXXX")
result=0
# The runner obeys lines such as "::error::", and a model or a program may print anything.
token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
echo "::stop-commands::$token"
trap 'code=$?; echo "::$token::"; echo "exit-code=$code" >>"$GITHUB_OUTPUT"' EXIT

if is_blank "$INPUT_CHECK$INPUT_TEST"; then fail "the inputs 'check' and 'test' are both empty, so nothing would be checked"; fi
install
mkdir -p -- "$INPUT_REPORTS" || fail "cannot make the folder for the reports"

if ! is_blank "$INPUT_CHECK"; then
  run "$INPUT_CHECK" check "--report=markdown=$home/summary.md" "--report=junit=$INPUT_REPORTS/check.xml" \
    "--report=sarif=$INPUT_REPORTS/check.sarif" "--report=html=$INPUT_REPORTS/check.html"
  [[ ! -f $home/summary.md ]] || cat "$home/summary.md" >>"$GITHUB_STEP_SUMMARY"
fi
tests=0
while IFS= read -r line; do
  is_blank "$line" || run "$line" test --format=junit "--output=$INPUT_REPORTS/test-$((++tests)).xml"
done <<<"$INPUT_TEST"
exit "$result"
