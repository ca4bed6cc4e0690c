# rattler-build build --recipe plugin/packaging/recipe.yaml -c conda-forge

package:
  name: gdal-cesium-terrain
  version: 0.1.0

source:
  path: ../..

build:
  skip: win
  script:
    - >-
      cmake -S . -B build -G Ninja $CMAKE_ARGS -DBUILD_TESTING=OFF -DCMAKE_INSTALL_PREFIX=$PREFIX
      -DCMAKE_PREFIX_PATH=$PREFIX -DPYTHON_PACKAGE_DIR=$SP_DIR -DCMAKE_UNITY_BUILD=ON
    - cmake --build build
    - cmake --install build

requirements:
  build: [cxx-compiler, cmake, ninja, pkg-config]
  host:
    - python
    - gdal  # So that Python and PROJ are versions that the bindings exist for.
    - libgdal-core
    - proj
    - geos
    - lerc
    - libdeflate
    - libcurl
    - sqlite >=3.40  # An older one would overwrite the library that GDAL needs.
    - nlohmann_json
    - cli11
    - glm
    - assimp
    - howardhinnant_date
    - libpng
    - libwebp-base
    - cpp-httplib
    - giflib
    - freetype
    - fontconfig
  run: [python, gdal, numpy, assimp, howardhinnant_date, sqlite >=3.40]

tests:
  - script:
      - cesium-terrain --version
      - gdallocationinfo -valonly -wgs84 sample_tiles -19.975 36.007
      - python -c "import cesium_terrain; assert cesium_terrain.sample('sample_tiles', -19.975, 36.007) > 0"
    files:
      source: [sample_tiles/]

about:
  summary: Cesium terrain for GDAL, QGIS and Python
  license: MIT
  license_file: LICENSE
