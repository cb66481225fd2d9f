# The tools come from .venv, at the versions that CI uses: run `make setup` first.
repos:
  - repo: local
    hooks:
      - id: lint
        name: ruff, mypy and the import direction
        entry: make lint
        language: system
        types_or: [python, jupyter]
        pass_filenames: false
      - id: no-notebook-outputs
        name: notebooks hold no outputs, which may show participants' gaze
        entry: '"output_type"'
        language: pygrep
        types: [jupyter]
