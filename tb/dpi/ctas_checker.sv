// The checker as a passive module, to instantiate or bind in any testbench.
//
// It starts at the first reset. A broken rule is an $error, in the cycle after the edge that broke
// it, and then nothing more is checked until the next reset.
module ctas_checker
  import ctas_dpi_pkg::*;
(
    input  logic     clk,
    input  spec_t    spec,  // read at the first reset
    input  inputs_t  in,
    input  outputs_t out,
    output int       errors = 0
);
  chandle kit = null;
  inputs_t earlier;
  bit checking = 1'b0;

  // DPI would turn an X into 0. A payload may be X while it is not valid.
  function automatic bit outputs_are_known();
    return !$isunknown({out.issue_valid, out.finish_valid, out.quiet, out.fault}) &&
        !(out.issue_valid && $isunknown({out.issue_sm, out.issue_slot, out.issue_kernel, out.issue_cta})) &&
        !(out.finish_valid && $isunknown(out.finish_kernel));
  endfunction

  function automatic string verdict();
    if (!outputs_are_known()) return "unknown: an output is X or Z";
    return ctas_dpi_check(kit, earlier, out) ? "" : ctas_dpi_error(kit);
  endfunction

  initial
    forever begin
      string complaint;
      @(posedge clk);
      complaint = "";
      if (checking) complaint = verdict();
      if (complaint != "") begin
        errors++;
        checking = 1'b0;
        $error("%s", complaint);
      end
      if (in.reset === 1'b1 && kit == null) begin
        kit = ctas_dpi_open(spec, 0);
        if (ctas_dpi_error(kit) != "") $fatal(1, "%s", ctas_dpi_error(kit));
      end
      if (in.reset === 1'b1) checking = 1'b1;
      earlier = in;
    end

  final ctas_dpi_close(kit);
endmodule
