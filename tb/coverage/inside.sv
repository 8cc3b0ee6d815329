// The points of the functional plan that the ports do not show, bound into the RTL.

module ctas_cover_turns (
    input logic clk_i, slices_i, refuse_i, is_head, decide_i, cluster_open_i,
    input logic [7:0] bypasses_q, bypass_limit_i,
    input logic turn_is_up
);
  head_is_waited_for :
  cover property (@(posedge clk_i) slices_i && refuse_i && is_head && bypasses_q >= bypass_limit_i);
  bypasses_reach_255 :
  cover property (@(posedge clk_i) bypasses_q == 8'hff && refuse_i && is_head);
  cluster_outlasts_its_turn :
  cover property (@(posedge clk_i) slices_i && decide_i && turn_is_up && cluster_open_i);
endmodule

bind ctas_turns ctas_cover_turns i_cover (.*, .turn_is_up(used >= turn_q[current_i]));

module ctas_cover_resources (
    input logic clk_i, switch_i, retire_i, emptied, same_sm
);
  only_cta_is_replaced_at_once : cover property (@(posedge clk_i) same_sm && emptied);
  debit_and_refund_on_one_sm : cover property (@(posedge clk_i) same_sm && !emptied);
  retire_during_a_switch : cover property (@(posedge clk_i) switch_i && retire_i && !emptied);
  sm_empties_during_a_switch : cover property (@(posedge clk_i) switch_i && emptied);
endmodule

bind ctas_resources ctas_cover_resources i_cover (.*, .same_sm((debited_i & refunded_i) != '0));

module ctas_cover_throttle (
    input logic clk_i, restart_i, worse, judged, holding_q, drifted, better, lowers, raises,
    input logic [7:0] age_q
);
  logic steps;
  assign steps = judged && !holding_q && !worse && !restart_i;

  search_ends_on_worse_progress : cover property (@(posedge clk_i) worse && !restart_i);
  search_ends_at_its_best : cover property (@(posedge clk_i) steps && better && !lowers && !raises);
  search_goes_back : cover property (@(posedge clk_i) steps && !better && !lowers && !raises);
  limits_move_both_ways : cover property (@(posedge clk_i) steps && lowers && raises);
  hold_ends_on_drift : cover property (@(posedge clk_i) judged && holding_q && drifted);
  restart_wins_over_a_sample : cover property (@(posedge clk_i) judged && restart_i);
  longest_warmup : cover property (@(posedge clk_i) age_q == 8'hff);
endmodule

bind ctas_throttle ctas_cover_throttle i_cover (.*, .lowers(lowered != '0), .raises(raised != '0));
