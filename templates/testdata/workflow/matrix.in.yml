name: CI
on: [push, pull_request]
env:
  FORCE_COLOR: 1
jobs:
  lint:
    runs-on: ubuntu-latest
    steps:
      - run: pip install pytest ruff && ruff check
  test:
    needs: lint
    runs-on: ${{ matrix.os }}
    strategy:
      matrix:
        os: [windows-2022, ubuntu-22.04]
        python: ["3.10", "3.12"]
        include:
          - {os: ubuntu-22.04, extras: postgres}
          - {os: macos-14, python: "3.13", nightly: true}
    services:
      db:
        image: postgres:${{ vars.POSTGRES }}
        env: {POSTGRES_PASSWORD: test}
        ports: ["5432:5432"]
    env:
      API_KEY: ${{ secrets.API_KEY }}
      BUILD: ${{ needs.lint.outputs.build }}
    steps:
      - uses: actions/checkout@v5
        with: {submodules: recursive, fetch-depth: 1}
      - uses: actions/setup-python@v6
        id: python
        with:
          python-version: ${{ matrix.python }}
          allow-prereleases: ${{ matrix.nightly }}
      - if: matrix.os == 'ubuntu-22.04'
        run: sudo apt-get install -y libpq-dev
      - uses: actions/download-artifact@v5
        id: wheel
      - run: pip install "${{ steps.wheel.outputs.download-path }}"
      - name: Install
        if: needs.lint.result == 'success'
        run: |
          echo "${{ steps.python.outputs.python-version }}"

          pip install -e ".[${{ matrix.extras }}]" \
            pytest
      - run: mypy .
      - name: Test
        shell: bash
        env: {DATABASE_URL: "postgres://localhost/test"}
        run: |
          export TZ=UTC
          python manage.py migrate && python -m pytest -x
      - run: coverage report
