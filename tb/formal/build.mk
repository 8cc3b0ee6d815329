# Proofs, covers and planted faults: docs/formal.md. Builds are named as in tb/verilator/build.mk.

FORMAL := $(BUILD)/formal
FORMAL_BUILDS := dispatcher_2x2x2 retire_arbiter_5
FORMAL_LONG_BUILDS ?= dispatcher_3x2x2 retire_arbiter_16
FORMAL_SECONDS ?= 60
FORMAL_HARNESS := $(wildcard $(addprefix tb/formal/*.,sv svh probes))

formal_module = $(patsubst %_$(call formal_size,$(1)),%,$(notdir $(1)))
formal_size = $(lastword $(subst _, ,$(1)))
formal_parameters = $(subst =, ,$(filter-out %=,\
    $(join -set=NumSms= -set=NumSlots= -set=NumKernels=,$(subst x, ,$(call formal_size,$(1))))))
# Runs the script $(1) on the table $(2). A failed run shows why, since make deletes its lines.
formal_solve = QUERY=$(FORMAL)/query FORMAL_SECONDS=$(FORMAL_SECONDS) \
               tb/formal/$(1) tb/formal/$(call formal_module,$*).$(2) $(@D) >$@ || \
               { sed -n '/FAILED\|TIMEOUT/s|^|$*: |p' $@ >&2; false; }
FORMAL_SOLVER := $(FORMAL)/query tb/formal/solve.sh

$(FORMAL)/query: $(call objects,$(wildcard tb/formal/*.c))
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -o $@

# CaDiCaL exits with 20 when nothing satisfies a problem.
$(FORMAL)/operators.ok: tb/formal/operators.sv $(FORMAL)/query
	@$(YOSYS) -q -p 'read_verilog -sv $<; copy operators gates; techmap gates' \
	    -p 'miter -equiv -flatten operators gates both; hierarchy -top both; write_btor $(@:.ok=.btor)'
	@$(FORMAL)/query $(@:.ok=.btor) $(@:.ok=.names) 0:trigger | cadical -q >$@; test $$? = 20

.PRECIOUS: $(FORMAL)/%/model.btor $(FORMAL)/%/step.il $(FORMAL)/planted/%/step.il
$(FORMAL)/%/step.il: $(RTL_FILES) tb/formal/step.sh tb/formal/step.awk
	@tb/formal/step.sh $(call formal_module,$*) rtl $(@D) $(call formal_parameters,$*)

$(FORMAL)/planted/%/step.il: $(RTL_FILES) $(wildcard tb/formal/*.faults) tb/formal/plant.sh \
                             tb/formal/step.sh tb/formal/step.awk
	@tb/formal/plant.sh tb/formal/$(call formal_module,$*).faults $(@D)/rtl
	@tb/formal/step.sh $(call formal_module,$*) $(@D)/rtl $(@D) $(call formal_parameters,$*)

$(FORMAL)/%/model.btor: $(FORMAL)/%/step.il $(FORMAL_HARNESS) tb/formal/model.sh
	@tb/formal/model.sh $(call formal_module,$*) $(@D) $(call formal_parameters,$*)

$(FORMAL)/%/proofs.txt: $(FORMAL)/%/model.btor $(wildcard tb/formal/*.proofs) tb/formal/prove.sh \
                        $(FORMAL_SOLVER)
	@echo "Proving $*..." >&2
	@$(call formal_solve,prove.sh,proofs)

$(FORMAL)/%/covers.txt: $(FORMAL)/%/model.btor $(wildcard tb/formal/*.covers) tb/formal/reach.sh \
                        $(FORMAL_SOLVER)
	@$(call formal_solve,reach.sh,covers)

$(FORMAL)/%/faults.txt: $(FORMAL)/%/model.btor tb/formal/reach.sh $(FORMAL_SOLVER)
	@$(call formal_solve,reach.sh,faults)

FORMAL_RESULTS_formal := $(foreach build,$(FORMAL_BUILDS),\
    $(addprefix $(FORMAL)/,$(build)/proofs.txt $(build)/covers.txt planted/$(build)/faults.txt))
FORMAL_RESULTS_formal-long := $(FORMAL_LONG_BUILDS:%=$(FORMAL)/%/proofs.txt)

.PHONY: formal formal-long
formal-long: FORMAL_SECONDS = 1200
formal formal-long:
	@.ci/install formal
	+@$(SUBMAKE) FORMAL_SECONDS=$(FORMAL_SECONDS) $(FORMAL)/operators.ok $(FORMAL_RESULTS_$@)
	@awk -f tb/formal/report.awk $(FORMAL_RESULTS_$@)
