# A short front to CMake. `make` builds; the other targets first install what they lack.
BUILD ?= build
JOBS ?= $(shell nproc)
CMAKE_FLAGS ?=
PLATFORMS ?= clang generic aarch64 aarch64-clang windows
SECONDS ?= 600
MAKEFLAGS += --no-print-directory

CHECKING = -DCMAKE_BUILD_TYPE=None -DMULTUM_WIDE_KERNELS=OFF
THREADED = encode|files|hashes|project|parts|inputs|roles|usage|test_(threads|assemble|cubes|volumes|atlas|audit|chain|cutout|normals|raster|roughness)
configure = cmake -S . -B $(BUILD) --log-level=WARNING $(CMAKE_FLAGS)
compile = $(configure) && cmake --build $(BUILD) -j $(JOBS) --target all

.PHONY: all demo test coverage races portable hashes deb bench fuzz quality fits pictures lint clean

all:
	@$(compile)

demo:
	@scripts/install-packages.sh build
	@$(compile) examples
	@scripts/demo.sh $(BUILD)

test:
	@scripts/install-packages.sh build test mesa deb
	@$(compile) tests
	@cd $(BUILD) && ctest -j $(JOBS) --output-on-failure --no-tests=error $(TESTS)

coverage:
	@scripts/install-packages.sh coverage
	@GCOV_ERROR_FILE=/dev/null $(MAKE) test BUILD=build-coverage TESTS="-E install" \
	    CMAKE_FLAGS="$(CHECKING) -DCMAKE_C_FLAGS='-O1 --coverage' -DCMAKE_CXX_FLAGS=--coverage"
	@gcovr build-coverage --filter src/ --sort-uncovered --fail-under-line 95

races:
	@$(MAKE) test BUILD=build-races TESTS="-R '$(THREADED)'" \
	    CMAKE_FLAGS="$(CHECKING) -DCMAKE_C_FLAGS=-O1 -DMULTUM_SANITIZE=thread"

portable:
	@scripts/install-packages.sh portable $(subst -, ,$(PLATFORMS))
	@set -e; for platform in $(PLATFORMS); do \
	    echo "The core on $$platform"; \
	    cmake -S . -B build-portable/$$platform --log-level=WARNING -DMULTUM_FILES=OFF \
	        -DMULTUM_WERROR=ON -DCMAKE_TOOLCHAIN_FILE=$(CURDIR)/cmake/toolchains/$$platform.cmake; \
	    cmake --build build-portable/$$platform -j $(JOBS) --target all hashes; \
	    ctest --test-dir build-portable/$$platform --output-on-failure --no-tests=error; \
	done

hashes:
	@$(compile) hashes
	@$(BUILD)/tests/portable/hashes >$(BUILD)/hashes.txt && cp $(BUILD)/hashes.txt tests/portable/

deb:
	@scripts/install-packages.sh build deb
	@$(compile) package

bench:
	@scripts/install-packages.sh build bench mesa oiio
	@$(compile) benchmarks
	@$(BUILD)/bench/bench_chain
	@$(BUILD)/bench/bench_roles
	@$(BUILD)/bench/bench_codecs
	@$(BUILD)/bench/bench_tiles
	@$(BUILD)/bench/bench_files $(BUILD)/multum
	@$(BUILD)/bench/bench_matrix $(BUILD)/multum
	@$(BUILD)/bench/bench_render
	@$(BUILD)/bench/bench_lookups

fuzz:
	@scripts/install-packages.sh build test fuzz
	@CC=clang CXX=clang++ cmake -S . -B build-fuzz --log-level=WARNING -DCMAKE_BUILD_TYPE=None \
	    -DCMAKE_C_FLAGS="-O1 -g" -DMULTUM_WIDE_KERNELS=OFF -DMULTUM_SANITIZE=fuzzer-no-link,address,undefined
	@cmake --build build-fuzz -j $(JOBS) --target fuzzers
	@fuzz/run.sh build-fuzz $(SECONDS)

quality:
	@scripts/install-packages.sh build quality
	@$(compile)
	@bench/quality.sh $(BUILD)/multum

fits:
	@scripts/install-packages.sh build quality
	@$(compile) tools
	@tools/quick.sh $(BUILD)

pictures: demo
	@cp $(BUILD)/demo/samplers.png docs/
	@scripts/problems.sh $(BUILD)
	@awk -f scripts/plot.awk docs/performance.md >docs/codecs.svg

lint:
	@scripts/install-packages.sh build test mesa oiio lint
	@$(configure)
	@scripts/lint.sh $(BUILD) $(JOBS)

clean:
	rm -rf $(BUILD)
