# conda env create -f environment.yml && conda activate skinrepro
# conda supplies Python. The libraries come from pyproject.toml, so both routes give the same kit.
name: skinrepro
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14
  - pip
  - pip:
      - --editable .[test]
