// The C model, the checker and the random stimulus, for any simulator that has DPI-C. Link it with
// libctas_dpi.so.
// verilator lint_off UNUSEDPARAM
package ctas_dpi_pkg;
  `include "ctas_dpi_types.svh"

  // A dispatcher's size, and then the members of ctas_design in ctas/design.h.
  typedef struct packed {
    bit [31:0] sms, slots, kernels;
    bit [31:0] omit;  // the parameter Omit, for a build of ctas_dispatcher
    bit [31:0] features;  // HAS_ bits
    bit [31:0] most_ctas;
    bit [31:0] partitions_log2, warps, regs, shared, barriers;
  } spec_t;

  // The ports cross in two states, which lay out alike in every simulator.
  typedef bit [$bits(inputs_t)-1:0] input_bits_t;
  typedef bit [$bits(outputs_t)-1:0] output_bits_t;

  // A model, a checker and a stimulus, all in their reset state. Use those that you need.
  import "DPI-C" function chandle ctas_dpi_open(input spec_t spec, input longint unsigned seed);
  import "DPI-C" function void ctas_dpi_close(input chandle kit);

  // Why the open or the latest check failed, or "". Nothing else may follow a failed open.
  import "DPI-C" function string ctas_dpi_error(input chandle kit);

  // One edge, with the inputs before it and the outputs after it. The check returns 1 if they obey
  // every rule.
  import "DPI-C" function void ctas_dpi_model(
    input chandle kit, input input_bits_t in, output output_bits_t out);
  import "DPI-C" function bit ctas_dpi_check(
    input chandle kit, input input_bits_t in, input output_bits_t out);

  // The inputs for the next edge, given the outputs as they stand. With `drain` it launches nothing,
  // and takes and retires everything. Returns 1 if no kernel is live.
  import "DPI-C" function bit ctas_dpi_stimulus(
    input chandle kit, input output_bits_t out, input bit drain, output input_bits_t in);
endpackage
// verilator lint_on UNUSEDPARAM
