// Plays the scenes of docs/integration.md. It prints each scene's name, and then a line of
// SIGNAL=VALUE for each cycle, from which diagrams.sh draws.
module ctas_diagrams;
  localparam int NumSms = 2, NumSlots = 2, NumKernels = 2;
  `include "ctas_chip.svh"

  localparam int Unseen = 0, Issue = 1, Retire = 2, Bus = 3;
  int scene = Unseen;

  task automatic level(input string name, input logic high);
    if (high) $write("%s=high ", name);
    else $write("%s=low ", name);
  endtask

  task automatic field(input string name, input logic valid, input logic [31:0] value);
    if (valid) $write("%s=%0h ", name, value);
    else $write("%s=. ", name);
  endtask

  task automatic show_offer;
    level("issue_valid", issue_valid);
    level("issue_ready", issue_ready);
    field("issue_cta", issue_valid, issue_cta);
    field("issue_sm", issue_valid, issue_sm);
    field("issue_slot", issue_valid, issue_slot);
  endtask

  task automatic show_retires;
    level("sm_valid[0]", sm_valid[0]);
    level("sm_valid[1]", sm_valid[1]);
    level("retire_valid", retire_valid);
    field("retire_sm", retire_valid, retire_sm);
    field("retire_slot", retire_valid, retire_slot);
  endtask

  task automatic show_bus;
    level("psel", psel);
    level("penable", penable);
    field("pwrite", psel, pwrite);
    field("paddr", psel, paddr);
    field("pwdata", psel && pwrite, pwdata);
    level("pready", pready);
    level("pslverr", pslverr);
    field("prdata", pready && !pwrite, prdata);
    field("fault", 1'b1, fault);
  endtask

  task automatic each_cycle;
    if (scene == Issue) level("launch_valid", launch_valid);
    if (scene == Retire) show_retires();
    if (scene == Issue || scene == Retire) show_offer();
    if (scene == Issue) level("quiet", quiet);
    if (scene == Retire) level("finish_valid", finish_valid);
    if (scene == Bus) show_bus();
    if (scene != Unseen) $display("");
  endtask

  task automatic begin_scene(input int next, input string name);
    scene = next;
    $display("%s", name);
  endtask

  task automatic play_issue;
    begin_scene(Issue, "issue");
    issue_ready = 1'b1;
    launch(0, 5);
    while (!(issue_valid && issue_cta == 1)) clock();
    issue_ready = 1'b0;
    repeat (2) clock();
    issue_ready = 1'b1;
    while (issue_valid || !quiet) clock();
    clock();
  endtask

  task automatic play_retire;
    begin_scene(Retire, "retire");
    for (int slot = 0; slot < NumSlots; slot++) begin
      for (int sm = 0; sm < NumSms; sm++) retire(sm, slot);
      while (sm_valid != '0) clock();
    end
    while (!issue_valid) clock();
    clock();
    retire(issue_sm, issue_slot);
    while (!finish_valid) clock();
    repeat (2) clock();
  endtask

  task automatic play_bus;
    begin_scene(Bus, "apb");
    write(ctas_pkg::REG_BYPASS_LIMIT, 5);
    clock();
    write(ctas_pkg::REG_PLACEMENT, 7);
    clock();
    read(ctas_pkg::REG_BYPASS_LIMIT);
    clock();
    write(ctas_pkg::REG_FAULT, 0);
    clock();
  endtask

  initial begin
    clock();
    play_issue();
    play_retire();
    play_bus();
    $finish;
  end

  initial #1000 $fatal(1, "a scene did not end");
endmodule
