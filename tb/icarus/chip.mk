# What surrounds the dispatcher in a chip: the APB bridge, the retire arbiter, the file list, and
# the timing diagrams of docs/integration.md.

CHIP_FILES := $(wildcard rtl/*) tb/icarus/ctas_chip.svh tb/icarus/chip.mk
# Compiles the bench $< and the sources $(1) into $@.
chip_compile = mkdir -p $(@D) && { iverilog -g2012 -Irtl -Itb/icarus -s $(basename $(<F)) -o $@ $(1) $< \
               2>$@.err || { cat $@.err >&2; false; }; }

$(ICARUS)/chip.vvp: tb/icarus/ctas_chip_tb.sv $(CHIP_FILES)
	@$(call chip_compile,$(RTL_SOURCES))

# Planted faults: an edit of the two modules, and what the bench must then say.
CHIP_FAULTS := unfair lossy forgetful unreset
CHIP_EDIT_unfair := s/owed_q <= behind/owed_q <= 0/
CHIP_SAYS_unfair := lost or late
CHIP_EDIT_lossy := s/sm_ready_o = ~full_q | served/sm_ready_o = -1/
CHIP_SAYS_lossy := lost or late
CHIP_EDIT_forgetful := s/moved_q <= fault_o/moved_q <= fault_i/
CHIP_SAYS_forgetful := did not stick
CHIP_EDIT_unreset := s/if (reset_i || (pending/if ((pending/
CHIP_SAYS_unreset := an output is X
CHIP_MODULES := rtl/ctas_apb.sv rtl/ctas_retire_arbiter.sv

.PRECIOUS: $(ICARUS)/chip_%.vvp
$(ICARUS)/chip_%.vvp: tb/icarus/ctas_chip_tb.sv $(CHIP_FILES)
	@mkdir -p $(@D) && sed '$(CHIP_EDIT_$*)' $(CHIP_MODULES) >$(@:.vvp=.sv)
	@$(call chip_compile,$(filter-out $(CHIP_MODULES),$(RTL_SOURCES)) $(@:.vvp=.sv))

.PHONY: test-chip test-diagrams diagrams
test-icarus: test-chip test-diagrams
test-chip: $(ICARUS)/chip.vvp $(CHIP_FAULTS:%=test-chip-%)
	@vvp -n $<
test-chip-%: $(ICARUS)/chip_%.vvp
	@tb/must_fail.sh '$(CHIP_SAYS_$*)' vvp -n $<

$(ICARUS)/diagrams.vvp: tb/icarus/ctas_diagrams.sv $(CHIP_FILES)
	@$(call chip_compile,$(RTL_SOURCES))

$(ICARUS)/integration.md: $(ICARUS)/diagrams.vvp tb/icarus/diagrams.sh docs/integration.md
	@vvp -n $< >$(ICARUS)/scenes.txt
	@tb/icarus/diagrams.sh $(ICARUS)/scenes.txt docs/integration.md >$@

diagrams: $(ICARUS)/integration.md
	cp $< docs/integration.md

test-diagrams: $(ICARUS)/integration.md
	@diff -u docs/integration.md $< || { echo "the diagrams are stale: run make diagrams" >&2; false; }

print_file_list = printf '%s\n' '// Written by `make file-list`. Set CTAS_RTL to this folder.' \
                  '+incdir+$${CTAS_RTL}' $(patsubst rtl/%,'$${CTAS_RTL}/%',$(RTL_SOURCES))

.PHONY: file-list lint-file-list
file-list:
	@$(print_file_list) >rtl/ctas.f

# The bridge and the arbiter are read through the list, as a user would.
lint-rtl: lint-file-list lint-chip-apb lint-chip-retire_arbiter
lint-file-list:
	@$(print_file_list) | diff -u rtl/ctas.f - || \
	    { echo "rtl/ctas.f is stale: run make file-list" >&2; false; }
	@for top in ctas_apb $(foreach sms,1 5 256,'ctas_retire_arbiter -GNumSms=$(sms)'); do \
	    CTAS_RTL=rtl $(VERILATOR) --lint-only -Wall -f rtl/ctas.f --top-module $$top || exit; done
lint-chip-%:
	@$(YOSYS) -q -e . -p 'read_verilog -sv -noautowire rtl/ctas_pkg.sv rtl/ctas_$*.sv' \
	    -p 'proc; opt_clean; check -assert; select -assert-none t:$$dlatch'
