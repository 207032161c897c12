# Run these through infra/just, which installs the project first and puts .venv on PATH.

set positional-arguments
set quiet

[private]
default:
    just --list --unsorted

# Install the project into .venv, and nothing more
setup:
    echo "Installed: {{ justfile_directory() }}/.venv/bin/fieldlore"

# Run the main job on the bundled records
demo *ARGS:
    fieldlore demo "$@"

# Run the tests, two files at a time; arguments go to pytest
test *ARGS:
    pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder "$@"

# Check style, types and the order of imports between packages
lint:
    ruff check
    ruff format --check
    mypy
    lint-imports

# Run the benchmarks, or those named
bench *NAME:
    python -m tests.benchmarks "$@"

# Inject faults under load, and judge the history; takes --seed, --faults and --history
chaos *ARGS:
    python -m tests.chaos "$@"

# Remake a shipped model, extractor, comparer, classifier or applicability, from the public sets in DATA
train NAME DATA:
    python -m "workers.recipes.$1" "$2"

# Store sample bytes for new schema versions, and list the events in the manual
schemas:
    python -m tests.schemas.record
    python -m tests.manual

# Regenerate constraints.txt; --upgrade moves to the newest releases
pin *ARGS:
    echo uv | uv pip compile - pyproject.toml --extra ocr --extra speech --extra torch --group dev --universal --python-version 3.14 \
        --quiet --no-annotate --custom-compile-command "infra/just pin" --output-file constraints.txt "$@"

# Build the wheel and run the demo from it, outside the checkout
wheel:
    #!/bin/sh
    set -eu
    scratch=$(mktemp -d)
    export FIELDLORE_HOME="$scratch/home"
    trap '"$scratch/venv/bin/fieldlore" down >/dev/null 2>&1 || true; rm -rf "$scratch"' EXIT
    uv build --quiet --wheel --out-dir "$scratch"
    uv venv --quiet --python .venv/bin/python "$scratch/venv"
    uv pip install --quiet --python "$scratch/venv" --constraint constraints.txt "$scratch"/*.whl
    cd "$scratch"
    venv/bin/fieldlore demo --exit
