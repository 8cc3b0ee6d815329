# `make coverage`: the functional plan, and Verilator's line and toggle coverage.

COVERAGE := $(BUILD)/coverage
COVERAGE_SIZES ?= 3x4x3 15x8x8
COVERAGE_SEEDS ?= 1:30
COVERED := -DVM_COVERAGE=1 $(VERILATED)/verilated_cov.o

$(COVERAGE)/dispatcher_%.so: $(VERILATED_NEEDS) tb/coverage/inside.sv $(VERILATED)/verilated_cov.o
	$(call verilate,dispatcher_$*,--coverage --assert $(call verilator_design,dispatcher_$*) \
	    tb/coverage/inside.sv,$(COVERED))

# The monitor runs under its own lockstep test, which looks for it beside itself.
$(COVERAGE)/verilated/monitor_5.so: $(VERILATED_NEEDS) $(VERILATED)/verilated_cov.o
	$(call verilate,monitor_5,--coverage $(call verilator_design,monitor_5),$(COVERED))
$(COVERAGE)/monitor: $(call objects,tests/lockstep_test tests/support) $(BUILD)/libctas.a
	@mkdir -p $(@D)
	$(CXX) $(CXXFLAGS) $(LDFLAGS) $^ -lgtest_main -lgtest -pthread $(LDLIBS) -o $@

# The APB bridge and the retire arbiter run under theirs. In Verilator 5.006, $random(seed) is too
# poor for it.
$(COVERAGE)/chip/bench: tb/coverage/chip.cpp tb/icarus/ctas_chip_tb.sv tb/icarus/ctas_chip.svh $(RTL_FILES)
	@mkdir -p $(@D) && sed 's/random(seed)/random/' tb/icarus/ctas_chip_tb.sv >$(@D)/ctas_chip_tb.sv
	$(VERILATOR) --cc --exe --build --timing --coverage --prefix Vtop --Mdir $(@D) -o $(@F) -Wno-lint \
	    -Wno-fatal -Irtl -Itb/icarus --top-module ctas_chip_tb $(RTL_SOURCES) $(@D)/ctas_chip_tb.sv $(abspath $<) \
	    -MAKEFLAGS '-s OPT_FAST=-O0 OPT_GLOBAL=-O0 VM_PARALLEL_BUILDS=0' >$(@D).log

.PHONY: coverage coverage-parts
coverage-parts: $(BUILD)/ctas $(COVERAGE_SIZES:%=$(COVERAGE)/dispatcher_%.so) $(COVERAGE)/monitor \
                $(COVERAGE)/verilated/monitor_5.so $(COVERAGE)/chip/bench
coverage:
	@.ci/install test
	+@$(SUBMAKE) coverage-parts
	@tb/coverage/run.sh $(BUILD) $(COVERAGE_SEEDS) $(COVERAGE_SIZES)

# Any build's header will do.
$(BUILD)/lint/tb/coverage/chip.cpp.ok: $(VERILATED)/dispatcher_3x4x3.so
