- id: casp
  name: casp check
  description: Block a push whose plan has drifted from the repository.
  entry: casp pre-push --pre-commit
  language: python
  stages: [pre-push]
  always_run: true
  pass_filenames: false
  minimum_pre_commit_version: "3.2.0"
