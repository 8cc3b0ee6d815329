// For an adapter whose design can refuse a launch or a retire: turns a channel that is always taken
// into one with valid and ready. It cannot overflow if `Depth` is the number of kernel ids, or of
// slots in all SMs.
module ctas_queue #(
    parameter int Width = 8,
    parameter int Depth = 4
) (
    input  logic             clk,
    input  logic             reset,
    input  logic             push,
    input  logic [Width-1:0] pushed,
    output logic             valid,
    output logic [Width-1:0] data,
    input  logic             ready
);
  logic [Width-1:0] entries[Depth];
  int head, count;

  assign valid = count != 0;
  assign data  = entries[head];

  always_ff @(posedge clk) begin
    if (reset) begin
      head  <= 0;
      count <= 0;
    end else begin
      if (push && count == Depth && !ready) $fatal(1, "more than %0d entries", Depth);
      if (push) entries[(head+count)%Depth] <= pushed;
      if (valid && ready) head <= (head + 1) % Depth;
      count <= count + int'(push) - int'(valid && ready);
    end
  end
endmodule
