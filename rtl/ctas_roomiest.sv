// The members of a set of SMs that have the most room. All members must have some.
//
// Every level of room is asked at once whether a member is above it. A tree of choices then finds
// the highest level that says yes.
module ctas_roomiest #(
    parameter int NumSms = 4,
    parameter int NumSlots = 8,
    localparam int CountW = $clog2(NumSlots + 1)
) (
    input  logic                     search_i,  // if not, the result is empty
    input  logic [       NumSms-1:0] set_i,
    input  logic [CountW*NumSms-1:0] room_i,    // bit planes
    output logic [       NumSms-1:0] roomiest_o
);
  localparam int Steps = $clog2(NumSlots);
  localparam int Levels = 2 ** Steps;

  function automatic logic [NumSms-1:0] roomiest(input logic [NumSms-1:0] sms,
                                                 input logic [CountW*NumSms-1:0] room);
    logic [Levels*NumSms-1:0] above;
    logic [NumSms-1:0] here;
    logic [Levels-1:0] reached;
    for (int level = 0; level < Levels; level++) begin
      here = '0;
      for (int b = 0; b < CountW; b++) begin
        here = level[b] ? here & room[b*NumSms+:NumSms] : here | room[b*NumSms+:NumSms];
      end
      above[level*NumSms+:NumSms] = sms & here;
      reached[level] = (sms & here) != '0;
    end
    for (int step = 0; step < Steps; step++) begin
      for (int pair = 0; pair < Levels >> (step + 1); pair++) begin
        above[pair*NumSms+:NumSms] = reached[(2*pair+1)<<step] ?
            above[(2*pair+1)*NumSms+:NumSms] : above[2*pair*NumSms+:NumSms];
      end
    end
    roomiest = above[0+:NumSms];
  endfunction

  always_comb begin
    roomiest_o = '0;
    if (search_i) roomiest_o = roomiest(set_i, room_i);
  end
endmodule
