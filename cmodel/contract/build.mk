# The files made from contract.def are committed, so that rtl/ stands alone.

CONTRACT_VIEWS := c:cmodel/include/ctas/ports.h package:rtl/ctas_pkg.sv ports:rtl/ctas_ports.svh \
                  dpi:tb/dpi/ctas_dpi_types.svh docs:docs/ports.md

$(BUILD)/generate: $(BUILD)/cmodel/contract/generate.o
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -o $@

.PHONY: contract lint-contract
contract: $(BUILD)/generate
	@for view in $(CONTRACT_VIEWS); do $< $${view%:*} >$${view#*:} || exit; done

lint-contract: $(BUILD)/generate
	@for view in $(CONTRACT_VIEWS); do $< $${view%:*} | diff -u $${view#*:} - || \
	    { echo "$${view#*:} is stale: run make contract" >&2; exit 1; }; done
