- id: majordomus
  name: majordomus
  description: Refuses a commit that carries a live peer's uncommitted work.
  entry: majordomus hook pre-commit
  language: node
  stages: [pre-commit]
  always_run: true
  pass_filenames: false
  minimum_pre_commit_version: 3.2.0
- id: majordomus-system
  name: majordomus
  description: The same, with the majordomus that is on PATH.
  entry: majordomus hook pre-commit
  language: system
  stages: [pre-commit]
  always_run: true
  pass_filenames: false
  minimum_pre_commit_version: 3.2.0
