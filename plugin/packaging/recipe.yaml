# rattler-build build --recipe plugin/packaging/recipe.yaml -c conda-forge

package:
  name: gdal-cesium-terrain
  version: 0.1.0

source:
  path: ../..

build:
  script:
    # conda brings its own libc++, whose std::to_chars takes floats on any version of macOS.
    - if: osx
      then: export CXXFLAGS="$CXXFLAGS -D_LIBCPP_DISABLE_AVAILABILITY"
    - if: unix
      then: >-
        cmake -S . -B build -G Ninja $CMAKE_ARGS -DBUILD_TESTING=OFF -DCMAKE_INSTALL_PREFIX=$PREFIX
        -DCMAKE_PREFIX_PATH=$PREFIX -DPYTHON_PACKAGE_DIR=$SP_DIR -DCMAKE_UNITY_BUILD=ON
      else: >-
        cmake -S . -B build -G Ninja -DBUILD_TESTING=OFF -DCMAKE_INSTALL_PREFIX="%LIBRARY_PREFIX%"
        -DCMAKE_PREFIX_PATH="%LIBRARY_PREFIX%" -DPYTHON_PACKAGE_DIR:PATH="%SP_DIR%" -DCMAKE_UNITY_BUILD=ON
        -DGDAL_PLUGIN_DIR=lib/gdalplugins -DCMAKE_C_COMPILER=clang-cl -DCMAKE_CXX_COMPILER=clang-cl
    - cmake --build build
    - cmake --install build

requirements:
  build:
    - cxx-compiler
    - cmake
    - ninja
    - pkg-config
    - if: win
      then: clang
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
    - fast_float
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
