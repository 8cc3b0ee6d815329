// The top module of library.cpp: whichever `ctas_adapter` is compiled with it.
module ctas_library
  import ctas_dpi_pkg::*;
(
    input  logic     clk_i,
    input  logic     reset_i,
    input  inputs_t  in_i,
    output outputs_t out_o,
    output spec_t    spec_o
);
  inputs_t in;

  always_comb begin
    in = in_i;
    in.reset = reset_i;
  end

  ctas_adapter i_adapter (.clk(clk_i), .in, .out(out_o), .spec(spec_o));
endmodule
