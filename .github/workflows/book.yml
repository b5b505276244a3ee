# Publishes the book. In the repository's settings, set Pages to build from GitHub Actions.
name: Book

on:
  push:
    branches: [main]

permissions:
  contents: read

concurrency: pages

jobs:
  publish:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal --no-self-update
      - run: rustup default 1.95
      - run: cargo install --locked mdbook@0.5.2 mdbook-mermaid@0.17.0
      - run: cargo xtask book
      - uses: actions/upload-pages-artifact@v3
        with:
          path: target/book/site
      - id: deploy
        uses: actions/deploy-pages@v4
