# `make coverage`: the functional plan, and Verilator's line and toggle coverage.

COVERAGE := $(BUILD)/coverage
COVERAGE_SIZES ?= 3x4x3 15x8x8
COVERAGE_SEEDS ?= 1:40
COVERING := --coverage --coverage-max-width 4096

$(COVERAGE)/%.so: VERILATED_OPT := -O1
$(COVERAGE)/%.so: $(VERILATED_NEEDS) $(VERILATED)/verilated_cov.o
	$(call verilate,$*,$(COVERING) $(call verilator_design,$*), \
	    -DVM_COVERAGE=1 $(VERILATED)/verilated_cov.o)

.PHONY: coverage coverage-parts
coverage-parts: $(BUILD)/ctas $(COVERAGE_SIZES:%=$(COVERAGE)/dispatcher_%.so)
coverage:
	@.ci/install test
	+@$(SUBMAKE) coverage-parts
	@tb/coverage/run.sh $(BUILD) $(COVERAGE_SEEDS) $(COVERAGE_SIZES)
