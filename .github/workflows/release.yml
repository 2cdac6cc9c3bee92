# A tag such as v1.2.3 becomes a release, with the archive, the wheel and the Debian package attached.
name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  package:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git
      - uses: actions/checkout@v4
      - run: ./dev package
      - name: The tag names this version
        run: test "$(build/release/static/vervet --version)" = "vervet ${GITHUB_REF_NAME#v}"
      - run: mkdir dist && mv build/release/vervet-*.tar.gz build/release/vervet-*.whl build/release/vervet_*.deb dist
      - uses: actions/upload-artifact@v4
        with: { name: dist, path: dist, if-no-files-found: error }

  # The archive is tried on another system than the one that built it, before anything is published.
  publish:
    needs: package
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with: { persist-credentials: false }
      - uses: actions/download-artifact@v4
        with: { name: dist, path: dist }
      - run: cp dist/vervet-*.tar.gz vervet.tar.gz
      - uses: ./
        with:
          archive: vervet.tar.gz
          check: specs/microwave.vet specs/raft.vet
          test: docs/examples/editor.vet -- python3 docs/examples/editor_adapter.py
      - run: cd dist && sha256sum vervet* >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --notes "CHANGELOG.md lists what is new."
        env:
          GH_TOKEN: ${{ github.token }}
