# Yosys: a check of the elaborated design, generic-gate netlists, and their size and depth.
# Builds are named as in tb/verilator/build.mk.

YOSYS ?= yosys
SYNTH_SIZE ?= 2x8x4

# Without -noautowire, Yosys turns syntax that it lacks into a wrong netlist. -e makes warnings
# fatal, except the one about an array that became flip-flops.
yosys_on = $(YOSYS) -q -w 'Replacing memory' -e . \
           -p 'read_verilog -defer -sv -noautowire -Irtl $(RTL_SOURCES)' \
           -p 'chparam $(subst =, ,$(addprefix -set=,$(call rtl_parameters,$(1)))) \
               $$abstract\ctas_$(call rtl_module,$(1))' \
           -p 'hierarchy -check -top ctas_$(call rtl_module,$(1))' \
           -p 'rename -top ctas_$(call rtl_module,$(1))'

.PHONY: lint-rtl lint-yosys synth-report
lint-rtl: lint-yosys
lint-yosys: $(addprefix lint-yosys-,dispatcher_1x1x1 dispatcher_2x8x4 monitor_2)
lint-yosys-%:
	$(call yosys_on,$*) -p 'proc; flatten; opt_clean; check -assert; select -assert-none t:$$dlatch'

.PRECIOUS: $(BUILD)/synth/%.v
$(BUILD)/synth/%.v: $(wildcard rtl/*) tb/synth/build.mk
	@mkdir -p $(@D)
	$(call yosys_on,$*) -p 'synth -flatten; check -assert; tee -q -o $(@:.v=.txt) stat' \
	    -p 'tee -q -a $(@:.v=.txt) ltp -noff; splitnets; opt_clean -purge; write_verilog -noattr $@'

synth-report: $(BUILD)/synth/dispatcher_$(SYNTH_SIZE).v
	@grep -E 'Number of cells|Longest' $(<:.v=.txt)
