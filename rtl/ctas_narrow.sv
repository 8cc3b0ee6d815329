// Narrows the SMs to the candidates for the current kernel's next CTA, or says why none is left.
// A cluster's candidates are fixed by its first CTA, and kept here until its last. The spare SMs
// are those in groups too small for the clusters that wait ahead.
module ctas_narrow #(
    parameter int NumSms = 4,
    parameter int NumSlots = 8,
    localparam int CountW = $clog2(NumSlots + 1)
) (
    input logic clk_i,
    input logic reset_i,

    input logic [       NumSms-1:0] present_i,
    input logic [       NumSms-1:0] enabled_i,
    input logic                     backfill_i,     // only the spare SMs are open
    input logic [CountW*NumSms-1:0] room_i,
    input logic [       NumSms-1:0] under_limit_i,
    input logic [       NumSms-1:0] credited_i,
    input logic                     in_flight_i,    // which rules out an overdraft
    input logic [              4:0] cluster_i,
    input logic [     5*NumSms-1:0] group_i,        // bit planes

    output logic [NumSms-1:0] candidates_o,
    output logic [       2:0] why_o,         // if there are none

    input  logic refuse_i,
    output logic spares_o,  // the refused kernel could never use some open SM

    input  logic              decide_i,
    input  logic              last_i,         // the decision ends the grid
    input  logic [NumSms-1:0] picked_i,
    output logic              in_cluster_o,   // a cluster is part placed
    output logic              cluster_open_o  // one will be after the decision
);
  `include "ctas_counts.svh"

  function automatic logic [NumSms-1:0] members_of(input logic [5*NumSms-1:0] groups,
                                                   input logic [4:0] group);
    members_of = {NumSms{1'b1}};
    for (int b = 0; b < 5; b++) begin
      members_of = members_of & (group[b] ? groups[b*NumSms+:NumSms] : ~groups[b*NumSms+:NumSms]);
    end
  endfunction

  function automatic logic [4:0] group_of(input logic [5*NumSms-1:0] groups,
                                          input logic [NumSms-1:0] onehot);
    for (int b = 0; b < 5; b++) group_of[b] = (groups[b*NumSms+:NumSms] & onehot) != '0;
  endfunction

  // `sms`, less every group of which it holds fewer than `least`.
  function automatic logic [NumSms-1:0] whole_groups(
      input logic [NumSms-1:0] sms, input logic [5*NumSms-1:0] groups, input logic [4:0] least);
    logic [NumSms-1:0] members;
    whole_groups = '0;
    for (int g = 0; g < ctas_pkg::MAX_GROUPS; g++) begin
      members = sms & members_of(groups, 5'(g));
      if (9'($countones(members)) >= 9'(least)) whole_groups = whole_groups | members;
    end
  endfunction

  logic [NumSms-1:0] cluster_sms_q, spare_q, open, spare;
  logic [4:0] cluster_left_q, cluster_left;
  logic [NumSms-1:0] roomy, allowed, credited;
  logic begins_cluster;

  assign in_cluster_o   = cluster_left_q != '0;
  assign begins_cluster = cluster_i > 5'd1 && !in_cluster_o;

  assign open = backfill_i ? spare_q : present_i;
  assign spares_o = spare != '0;

  always_comb begin
    spare = '0;
    roomy = open & enabled_i & counts_nonzero(room_i);
    allowed = roomy & under_limit_i;
    credited = allowed & credited_i;
    if (begins_cluster) begin
      spare = open & ~whole_groups(open, group_i, cluster_i);
      roomy = whole_groups(roomy, group_i, cluster_i);
      allowed = whole_groups(allowed, group_i, cluster_i);
      credited = whole_groups(credited, group_i, cluster_i);
    end
  end

  assign candidates_o = in_cluster_o ? cluster_sms_q :
      credited == '0 && !in_flight_i ? allowed : credited;
  assign why_o = roomy == '0 ? ctas_pkg::WHY_RESOURCES :
      allowed == '0 ? ctas_pkg::WHY_THROTTLE : ctas_pkg::WHY_CREDITS;

  assign cluster_left = last_i ? '0 : begins_cluster ? cluster_i - 1'b1 :
      in_cluster_o ? cluster_left_q - 1'b1 : '0;
  assign cluster_open_o = cluster_left != '0;

  always_ff @(posedge clk_i) begin
    if (reset_i) cluster_left_q <= '0;
    else if (decide_i) cluster_left_q <= cluster_left;
  end

  always_ff @(posedge clk_i) begin
    if (refuse_i && spares_o) spare_q <= spare;
    if (decide_i && cluster_open_o) begin
      cluster_sms_q <= candidates_o & ~picked_i & members_of(group_i, group_of(group_i, picked_i));
    end
  end
endmodule
