// The index of the one member of a set. An empty set gives 0.
`include "ctas_types.svh"

module ctas_index #(
    parameter int Count = 4,
    localparam int IndexW = `CTAS_INDEX_BITS(Count)
) (
    input  logic [ Count-1:0] onehot_i,
    output logic [IndexW-1:0] index_o
);
  for (genvar b = 0; b < IndexW; b++) begin : g_encode
    localparam int Run = 2 ** b;
    localparam logic [2**IndexW-1:0] HasBit = {(2 ** (IndexW - b - 1)) {{Run{1'b1}}, {Run{1'b0}}}};
    assign index_o[b] = (onehot_i & HasBit[Count-1:0]) != '0;
  end
endmodule
