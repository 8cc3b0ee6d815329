// The first member of a set, going up from `from_i` (included) and wrapping. An empty set gives 0.
`include "ctas_types.svh"

module ctas_first #(
    parameter int Count = 4,
    localparam int IndexW = `CTAS_INDEX_BITS(Count)
) (
    input  logic [ Count-1:0] set_i,
    input  logic [IndexW-1:0] from_i,
    output logic [ Count-1:0] onehot_o,
    output logic [IndexW-1:0] index_o
);
  logic [Count-1:0] upper, searched;

  assign upper = set_i & ({Count{1'b1}} << from_i);
  assign searched = upper != '0 ? upper : set_i;
  assign onehot_o = searched & -searched;

  for (genvar b = 0; b < IndexW; b++) begin : g_encode
    localparam int Run = 2 ** b;
    localparam logic [2**IndexW-1:0] HasBit = {(2 ** (IndexW - b - 1)) {{Run{1'b1}}, {Run{1'b0}}}};
    assign index_o[b] = (onehot_o & HasBit[Count-1:0]) != '0;
  end
endmodule
