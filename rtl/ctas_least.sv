// The members of a set that have the least key. Keys are bit planes, searched from the top bit.
module ctas_least #(
    parameter int Count = 4,
    parameter int Bits  = 8
) (
    input  logic [     Count-1:0] set_i,
    input  logic [Bits*Count-1:0] keys_i,
    output logic [     Count-1:0] least_o
);
  function automatic logic [Count-1:0] search(input logic [Count-1:0] members,
                                              input logic [Bits*Count-1:0] keys);
    logic [Count-1:0] zeros;
    search = members;
    for (int b = Bits - 1; b >= 0; b--) begin
      zeros = search & ~keys[b*Count+:Count];
      if (zeros != '0) search = zeros;
    end
  endfunction

  assign least_o = search(set_i, keys_i);
endmodule
