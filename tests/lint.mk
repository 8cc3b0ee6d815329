# `make lint`: the linters on all code, and the compiler's strict warnings as errors on the source.

# What is in tests/stored may never change, whatever a later linter thinks.
code = $(filter-out tests/stored/%,$(sort $(shell find cmodel driver kernels tb tests docs -type f \( $(1) \))))
FORMATTED = $(call code,-name '*.[ch]' -o -name '*.cpp' -o -name '*.cu' -o -name '*.cuh')
TIDIED = $(call code,-name '*.c' -o -name '*.cpp')
SCRIPTS = .ci/run .ci/install $(call code,-name '*.sh')

# Steps of the path-by-path analyzer for each function. Its own default, 225000, adds minutes.
ANALYZER_STEPS ?= 20000
ANALYZER = -Xclang -analyzer-config -Xclang max-nodes=$(ANALYZER_STEPS)

.PHONY: lint lint-all lint-format lint-shell lint-python format
lint:
	@.ci/install lint
	+@$(SUBMAKE) lint-all

lint-all: lint-format lint-shell lint-python lint-contract lint-rtl $(TIDIED:%=$(BUILD)/lint/%.ok)

lint-format:
	@clang-format --dry-run -Werror $(FORMATTED)

format:
	@clang-format -i $(FORMATTED)

lint-shell:
	shellcheck -x $(SCRIPTS)

lint-python:
	flake8 --max-line-length 100 $(call code,-name '*.py')
	mypy --strict --ignore-missing-imports --cache-dir $(BUILD)/lint/mypy $(call code,-name '*.py')

# The Verilator wrappers are read against the headers of a small build.
$(BUILD)/lint/tb/verilator/dispatcher.cpp.ok: $(VERILATED)/dispatcher_3x4x3.so
$(BUILD)/lint/tb/verilator/monitor.cpp.ok: $(VERILATED)/monitor_5.so
$(BUILD)/lint/tb/%: LINT_FLAGS = $(VERILATED_INCLUDES) -isystem $(basename $(filter %.so,$^)) \
                                 -DRTL_SMS=3 -DRTL_SLOTS=4 -DRTL_KERNELS=3

# A file is linted again when it, or a header that it includes, has changed.
$(BUILD)/lint/%.c.ok: %.c .clang-tidy
	@mkdir -p $(@D)
	@echo "lint $<"
	@$(CC) -std=c11 $(WARNINGS) -Werror $(PUBLIC) $(INCLUDES) -fsyntax-only -MMD -MP -MT $@ -MF $@.d $<
	@clang-tidy --quiet $< -- -std=c11 $(PUBLIC) $(INCLUDES) $(ANALYZER) 2>$@.log || { cat $@.log; exit 1; }
	@touch $@

# Templates are read only where they are used, which spares most of the C++ library.
$(BUILD)/lint/%.cpp.ok: %.cpp .clang-tidy
	@mkdir -p $(@D)
	@echo "lint $<"
	@$(CXX) $(TEST_FLAGS) $(LINT_FLAGS) -MM -MP -MT $@ -MF $@.d $<
	@clang-tidy --quiet $< -- $(TEST_FLAGS) $(LINT_FLAGS) $(ANALYZER) -fdelayed-template-parsing 2>$@.log || \
	    { cat $@.log; exit 1; }
	@touch $@
