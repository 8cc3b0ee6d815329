// Picks one of the candidates, in rotation or by most room, and holds SM_RANK.
`include "ctas_types.svh"

module ctas_pick #(
    parameter int NumSms = 4,
    parameter int NumSlots = 8,
    localparam int SmW = `CTAS_INDEX_BITS(NumSms),
    localparam int CountW = $clog2(NumSlots + 1)
) (
    input logic clk_i,
    input logic reset_i,

    input  logic [  NumSms-1:0] rank_write_i,  // one-hot, or empty
    input  logic [         7:0] rank_i,
    output logic [8*NumSms-1:0] ranks_o,       // bit planes

    input logic                     most_room_i,
    input logic                     ranked_i,     // rank breaks a tie in room
    input logic [       NumSms-1:0] preferred_i,  // the candidates, unless it is empty
    input logic [       NumSms-1:0] fallback_i,   // the candidates otherwise
    input logic [CountW*NumSms-1:0] room_i,       // bit planes

    output logic [NumSms-1:0] picked_o,  // one-hot, or empty with the candidates
    output logic [   SmW-1:0] sm_o,
    input  logic              decide_i
);
  logic [SmW-1:0] rotor_q;
  logic [NumSms-1:0] best_preferred, best_fallback, roomiest, best_ranked, lowest, next_up;

  // Both sets are searched while it is still being found out which one counts.
  ctas_roomiest #(.NumSms(NumSms), .NumSlots(NumSlots)) i_preferred (
      .search_i(most_room_i && preferred_i != '0), .set_i(preferred_i), .room_i,
      .roomiest_o(best_preferred));

  ctas_roomiest #(.NumSms(NumSms), .NumSlots(NumSlots)) i_fallback (
      .search_i(most_room_i && preferred_i == '0 && fallback_i != '0), .set_i(fallback_i), .room_i,
      .roomiest_o(best_fallback));

  assign roomiest = best_preferred | best_fallback;

  ctas_least #(.Count(NumSms), .ByIndex(1'b1)) i_rank (
      .clk_i, .reset_i, .write_i(rank_write_i), .key_i(rank_i), .keys_o(ranks_o),
      .set_i(roomiest), .least_o(best_ranked));

  ctas_first #(.Count(NumSms)) i_lowest (.set_i(roomiest), .from_i(SmW'(0)), .onehot_o(lowest));

  ctas_first #(.Count(NumSms)) i_next_up (
      .set_i(preferred_i != '0 ? preferred_i : fallback_i), .from_i(rotor_q), .onehot_o(next_up));

  assign picked_o = most_room_i && ranked_i ? best_ranked : most_room_i ? lowest : next_up;

  ctas_index #(.Count(NumSms)) i_sm (.onehot_i(picked_o), .index_o(sm_o));

  always_ff @(posedge clk_i) begin
    if (reset_i) rotor_q <= '0;
    else if (decide_i) rotor_q <= sm_o == SmW'(NumSms - 1) ? '0 : sm_o + 1'b1;
  end
endmodule
