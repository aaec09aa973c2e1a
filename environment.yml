# For macOS, Windows and Pythons after 3.11, where pybullet has no wheel. Then: pip install -e .
name: sim3d
channels:
  - conda-forge
dependencies:
  - python=3.13
  - pybullet=3.25
  - pip
