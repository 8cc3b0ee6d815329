# Four-state runs of tb/icarus/ctas_tb.sv: on the source, and on the netlist that Yosys makes of it.

ICARUS := $(BUILD)/icarus
# The size must be the bench's own. None is a power of two, so that indices can be out of range.
ICARUS_NETLISTS := $(BUILD)/synth/dispatcher_3x5x3.v $(BUILD)/synth/monitor_3.v

# Icarus 11 apologises for each part select in an always_comb, and then simulates it correctly.
icarus_run = mkdir -p $(@D) && \
             { iverilog -g2012 -Irtl -s ctas_tb -o $(@:.log=.vvp) $(1) 2>$(@:.log=.err); status=$$?; \
               grep -v 'sorry: constant selects' $(@:.log=.err) >&2; [ $$status = 0 ]; } && \
             { vvp -n $(@:.log=.vvp) >$@; cat $@; grep -q '^passed' $@; }

$(ICARUS)/source.log: tb/icarus/ctas_tb.sv $(wildcard rtl/*)
	@$(call icarus_run,$(RTL_SOURCES) $<)

$(ICARUS)/netlist.log: tb/icarus/ctas_tb.sv rtl/ctas_pkg.sv $(ICARUS_NETLISTS)
	@$(call icarus_run,-DNETLIST rtl/ctas_pkg.sv $(ICARUS_NETLISTS) $<)

.PHONY: test-icarus test-netlist
test-icarus: $(ICARUS)/source.log

test-netlist: $(ICARUS)/source.log $(ICARUS)/netlist.log
	diff $^

include tb/icarus/chip.mk
