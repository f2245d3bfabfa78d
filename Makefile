ifeq ($(OS),Windows_NT)
PYTHON ?= python
BIN := .venv/Scripts
else
PYTHON ?= python3
BIN := .venv/bin
endif
# Without build isolation, CMake's folder stays valid and only changed files are compiled again.
INSTALL := $(BIN)/pip install -q --no-build-isolation -Cbuild-dir=build/cmake
STUB := $(BIN)/python -m nanobind.stubgen -q -m chiasm._native -o
CPP = $(shell find app base corpus grammar lm decoder eval learn -name '*.[ch]pp')
# Python itself is not sanitised, so the runtime is preloaded, and libstdc++ for it to see throws.
SANITIZED = ASAN_OPTIONS=detect_leaks=0 UBSAN_OPTIONS=print_stacktrace=1 OPENBLAS_NUM_THREADS=1 \
	LD_PRELOAD="$$($(CXX) -print-file-name=lib$(2).so) libstdc++.so.6" ../build/$(1)/bin/python

.PHONY: demo test test-windows test-arm test-libc++ fuzz races lint format dev

$(BIN):
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -q -U pip "scikit-build-core>=0.11" "nanobind>=2.4,<3" setuptools

demo: | $(BIN)
	$(INSTALL) -e .
	$(BIN)/chiasm train examples/train.fr examples/train.en --dev examples/dev.fr examples/dev.en \
		-o build/demo-model
	$(BIN)/chiasm translate -m build/demo-model examples/test.fr -o build/demo.en
	head -n 5 examples/test.fr build/demo.en
	$(BIN)/chiasm evaluate build/demo.en examples/test.en
	head -n 1 examples/test.fr | $(BIN)/chiasm tree -m build/demo-model

# An editable install. Run it again after changing C++ or adding a file.
dev: | $(BIN)
	$(INSTALL) -e ".[test,lint]"

test: dev
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

# docs/platforms.md says what these need. TESTS takes pytest's arguments.
test-windows test-arm test-libc++: test-%: dev
	cross/run $* $(TESTS)

# These two need GCC. FUZZ takes kinds of file and options, as in FUZZ="arpa --seconds 60".
fuzz: sanitized-address
	cd tests && $(call SANITIZED,address,asan) -m fuzzing --keep ../build/faults $(FUZZ)

races: sanitized-thread
	cd tests && $(call SANITIZED,thread,tsan) -m fuzzing.threads

sanitized-address: ALSO := ,undefined
sanitized-%:
	$(PYTHON) -m venv build/$*
	build/$*/bin/pip install -q 'scikit-build-core>=0.11' 'nanobind>=2.4,<3' pytest
	build/$*/bin/pip install -q --no-build-isolation -Cbuild-dir=build/$*/cmake \
		-Cinstall.strip=false -Ccmake.define.CHIASM_SANITIZE=$*$(ALSO) -e .

lint: dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	@$(BIN)/clang-format --dry-run --Werror $(CPP)
	$(STUB) build/_native.pyi && diff build/_native.pyi app/chiasm/_native.pyi
	$(BIN)/mypy
	PYTHONPATH=app:$$(echo .venv/lib/*/site-packages) $(BIN)/python -S $(BIN)/lint-imports --no-cache

format:
	$(STUB) app/chiasm/_native.pyi
	$(BIN)/ruff format -q .
	@$(BIN)/clang-format -i $(CPP)
	$(BIN)/ruff check -q --fix .
