# Publishes the site to GitHub Pages. It runs only when started by hand.
name: Publish the site

on: workflow_dispatch

permissions:
  contents: read

concurrency: site

jobs:
  # It uses no cache, so that what is published comes from the commit alone.
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - run: npm run release
      - uses: actions/upload-pages-artifact@v4
        with:
          path: target/publish/site

  deploy:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v4
