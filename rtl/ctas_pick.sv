// Picks one of the candidates, in rotation or by most room.
`include "ctas_types.svh"

module ctas_pick #(
    parameter int NumSms = 4,
    parameter int NumSlots = 8,
    localparam int SmW = `CTAS_INDEX_BITS(NumSms),
    localparam int CountW = $clog2(NumSlots + 1)
) (
    input logic clk_i,
    input logic reset_i,

    input logic                     most_room_i,
    input logic                     ranked_i,      // rank breaks a tie in room
    input logic [       NumSms-1:0] candidates_i,
    input logic [CountW*NumSms-1:0] room_i,        // bit planes
    input logic [     8*NumSms-1:0] rank_i,        // bit planes

    output logic [NumSms-1:0] picked_o,  // one-hot
    output logic [   SmW-1:0] sm_o,
    input  logic              decide_i
);
  logic [SmW-1:0] rotor_q;
  logic [NumSms-1:0] roomiest, best_ranked;

  ctas_least #(.Count(NumSms), .Bits(CountW)) i_room (
      .set_i(candidates_i), .keys_i(~room_i), .least_o(roomiest));

  ctas_least #(.Count(NumSms), .Bits(8)) i_rank (
      .set_i(roomiest), .keys_i(rank_i), .least_o(best_ranked));

  ctas_first #(.Count(NumSms)) i_first (
      .set_i(!most_room_i ? candidates_i : ranked_i ? best_ranked : roomiest),
      .from_i(most_room_i ? SmW'(0) : rotor_q), .onehot_o(picked_o), .index_o(sm_o));

  always_ff @(posedge clk_i) begin
    if (reset_i) rotor_q <= '0;
    else if (decide_i) rotor_q <= sm_o == SmW'(NumSms - 1) ? '0 : sm_o + 1'b1;
  end
endmodule
