# Faulty designs and a wave reader, for tests/verify_test.cpp.

ifneq ($(VERILATOR_HOME),)
PLANTED := $(VERILATED)/planted

# Edits of the RTL. Each build can trace.
PLANT_starved := s/bypasses_q >= bypass_limit_i/bypasses_q > bypass_limit_i/
PLANT_unreset := s/if (reset_i) rotor_q <= '0;/if (reset_i) rotor_q[0] <= '0;/
PLANTED_RTL := $(PLANTED)/starved.so $(PLANTED)/unreset.so
test-parts: $(PLANTED_RTL) $(PLANTED)/unruly.so $(PLANTED)/fst_to_vcd

$(PLANTED)/%.sv: $(RTL_FILES) tests/planted/build.mk
	@mkdir -p $(@D)
	@sed "$(PLANT_$*)" $(RTL_SOURCES) >$@
	@! cat $(RTL_SOURCES) | cmp -s - $@ || { echo "PLANT_$* no longer matches the RTL" >&2; false; }

$(PLANTED_RTL): VERILATED_OPT := -O0
$(PLANTED_RTL): %.so: %.sv $(VERILATED_NEEDS) $(VERILATED)/verilated_fst_c.o
	$(call verilate,dispatcher_3x4x3, \
	    $(TRACING) -Wno-lint $< $(filter-out $(RTL_SOURCES),$(call verilator_design,dispatcher_3x4x3)),$(TRACED))

$(PLANTED)/unruly.so: tests/planted/unruly.c $(VERILATED)/dispatcher_3x4x3.so
	@mkdir -p $(@D)
	$(CC) -std=c11 $(WARNINGS) $(PUBLIC) -Icmodel -fPIC -shared $< -ldl -o $@

$(PLANTED)/fst_to_vcd: tests/planted/fst_to_vcd.c $(FST_OBJECTS)
	@mkdir -p $(@D)
	$(CC) -std=c11 $(WARNINGS) $(VERILATED_INCLUDES) $^ -lz -o $@
$(BUILD)/lint/tests/planted/%: INCLUDES := -Icmodel $(VERILATED_INCLUDES)
endif
