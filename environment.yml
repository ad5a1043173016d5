# All that warplens needs, for users without root or apt:
#   conda env create -f environment.yml && conda activate warplens && ./run
name: warplens
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cxx-compiler
  - cmake >=3.25
  - ninja
  - ccache
  - qt6-main
  - libgl-devel
  - nlohmann_json
  - fmt
  - cli11
  - libdeflate
  - freetype
  - font-ttf-dejavu
  - font-ttf-dejavu-sans-mono
  # Tracing, the worker and SASS
  - cuda-version =13
  - cuda-cudart-dev
  - cuda-crt
  - cuda-nvrtc
  - cuda-nvcc-impl
  - cuda-nvdisasm
  # Tests
  - catch2
  - poppler
