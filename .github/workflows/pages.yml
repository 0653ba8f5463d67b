# Needs "GitHub Actions" as the source under the repository's Settings, Pages.
name: Publish the site

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency: pages

jobs:
  # The build runs other people's code, so only the second job may publish.
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 24
      - uses: actions/cache@v6
        with:
          path: |
            ~/.cache/wavestep
            ~/.cargo/registry
            target
          key: site-${{ hashFiles('Cargo.lock') }}
          restore-keys: site-
      # This adds the WebAssembly target to the runner's own Rust, and gets its tools from crates.io and npm.
      - run: cargo xtask dist
      - uses: actions/upload-pages-artifact@v5
        with:
          path: dist

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v5
