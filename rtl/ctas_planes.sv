// A table that is written an entry at a time and searched all at once. It is held as bit planes:
// bit b of entry i is at [b*Count + i].
module ctas_planes #(
    parameter int Count = 4,
    parameter int Bits = 8,
    parameter logic ResetToIndex = 1'b0  // rather than to 0
) (
    input  logic                  clk_i,
    input  logic                  reset_i,
    input  logic [     Count-1:0] write_i,  // the entries to write
    input  logic [      Bits-1:0] value_i,
    output logic [Bits*Count-1:0] planes_o
);
  always_ff @(posedge clk_i) begin
    if (reset_i) begin
      for (int b = 0; b < Bits; b++) begin
        for (int i = 0; i < Count; i++) planes_o[b*Count+i] <= ResetToIndex && 1'(i >> b);
      end
    end else if (write_i != '0) begin
      for (int b = 0; b < Bits; b++) begin
        planes_o[b*Count+:Count] <=
            (planes_o[b*Count+:Count] & ~write_i) | (write_i & {Count{value_i[b]}});
      end
    end
  end
endmodule
