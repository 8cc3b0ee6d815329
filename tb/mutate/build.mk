# `make mutate`: Yosys's mutants against the regression. All of them are in one gate netlist, behind
# the input mutant_i, and lanes.c simulates 63 at a time.

MUTANTS ?= 400
MUTANT_SEED ?= 1
# Powers of two, or tables would get rows that no index reaches.
MUTANT_SIZE ?= 4x4x4
MUTANT_RUNS ?= 16
MUTATE_BASE := $(BUILD)/mutate/$(MUTANT_SIZE)
MUTATE := $(MUTATE_BASE)/$(MUTANTS)-$(MUTANT_SEED)

# Synthesized gates, since a fault in logic that synthesis removes is no fault of a chip. Only
# ports and flip-flops keep their names.
$(MUTATE_BASE)/design.il: $(RTL_FILES)
	@mkdir -p $(@D)
	$(call yosys_on,dispatcher_$(MUTANT_SIZE)) -p 'synth -flatten -noshare -run :fine; memory_map' \
	    -p 'opt -full; techmap; opt -fast; setundef -zero' \
	    -p 'abc -script +strash;&get,-n;&fraig,-x;&put;dc2;map,-a' -p 'opt -fast; dffunmap' \
	    -p 'formalff -clk2ff; rename -hide w:* t:$$_FF_ %co:+[Q] %d; opt_clean -purge; write_rtlil $@'

$(MUTATE)/mutants.ys: $(MUTATE_BASE)/design.il
	@mkdir -p $(@D)
	$(YOSYS) -q -p 'read_rtlil $<; mutate -list $(MUTANTS) -seed $(MUTANT_SEED) -o $@'

$(MUTATE)/mutants.aag: $(MUTATE)/mutants.ys
	@awk '{ $$1 = "mutate -ctrl mutant_i 12 " NR; print }' $< >$(@D)/switched.ys
	$(YOSYS) -q -p 'read_rtlil $(MUTATE_BASE)/design.il; script $(@D)/switched.ys; techmap' \
	    -p 'opt_expr; opt_merge; aigmap; opt_clean -purge; write_aiger -ascii -symbols $@'

LANES_FLAGS = -Icmodel $(addprefix -D,$(call rtl_settings,$(MUTANT_SIZE),RTL_SMS= RTL_SLOTS= RTL_KERNELS=))
$(BUILD)/lint/tb/mutate/%: INCLUDES = $(LANES_FLAGS)
$(MUTATE_BASE)/lanes.so: tb/mutate/lanes.c $(wildcard cmodel/check/rtl_library.h cmodel/include/ctas/*)
	@mkdir -p $(@D)
	$(CC) -std=c11 $(WARNINGS) $(PUBLIC) $(LANES_FLAGS) -O2 -fPIC -shared $< -o $@

.PHONY: mutate mutate-parts
mutate-parts: $(BUILD)/ctas $(MUTATE_BASE)/lanes.so $(MUTATE)/mutants.aag
mutate:
	@.ci/install test
	+@$(SUBMAKE) mutate-parts
	@YOSYS=$(YOSYS) tb/mutate/run.sh $(BUILD)/ctas $(MUTATE) $(MUTANT_RUNS)
