// The first member of a set, going up from `from_i` (included) and wrapping.
`include "ctas_types.svh"

module ctas_first #(
    parameter int Count = 4,
    localparam int IndexW = `CTAS_INDEX_BITS(Count)
) (
    input  logic [ Count-1:0] set_i,
    input  logic [IndexW-1:0] from_i,
    output logic [ Count-1:0] onehot_o  // empty with the set
);
  // In steps of doubling reach, which is half as deep as the carry chain of `set & -set`.
  function automatic logic [Count-1:0] lowest(input logic [Count-1:0] members);
    logic [2*Count-1:0] seen;  // above zeros, so that a part select shifts it
    seen = {members, {Count{1'b0}}};
    for (int b = 0; b < IndexW; b++) begin
      seen[Count+:Count] = seen[Count+:Count] | seen[Count-2**b+:Count];
    end
    lowest = members & ~seen[Count-1+:Count];
  endfunction

  logic [Count-1:0] upper;

  assign upper = set_i & ({Count{1'b1}} << from_i);
  assign onehot_o = lowest(upper != '0 ? upper : set_i);
endmodule
