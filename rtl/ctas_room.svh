// How many more CTAs of `shape_i` one SM can take. Part of ctas_resources: these are functions, not
// a module per SM, so that a simulator runs them only for the SMs whose room is being measured.

// have / need in CountW steps of long division. It saturates, so a need of 0 sets no bound.
function automatic logic [CountW-1:0] times(input logic [11:0] have, input logic [11:0] need);
  logic [11:0] rest;
  rest = have;
  for (int b = CountW - 1; b >= 0; b--) begin
    times[b] = (rest >> b) >= need;
    if (times[b]) rest = rest - (need << b);
  end
endfunction

function automatic logic [8:0] greater(input logic [8:0] lhs, input logic [8:0] rhs);
  greater = lhs > rhs ? lhs : rhs;
endfunction

// The four partitions' use in dealing order, 9 bits each. Fewer partitions are repeated.
function automatic logic [35:0] dealt(input logic [35:0] used, input logic [1:0] from);
  logic [1:0] partition;
  for (int j = 0; j < 4; j++) begin
    partition = (from + 2'(j)) & ~(2'b11 << capacity_i.partitions_log2);
    dealt[j*9+:9] = partition[1] ? (partition[0] ? used[35:27] : used[26:18])
                                 : (partition[0] ? used[17:9] : used[8:0]);
  end
endfunction

function automatic logic [8:0] fullest(input logic [35:0] used);
  fullest = greater(greater(used[8:0], used[17:9]), greater(used[26:18], used[35:27]));
endfunction

// The warps dealt before the first that finds no warp slot.
function automatic logic [8:0] warps_by_slots(input logic [35:0] used);
  logic [8:0] most;
  logic [1:0] stop;
  most = fullest(used);
  stop = 2'd3;
  for (int j = 2; j >= 0; j--) if (used[j*9+:9] == most) stop = 2'(j);
  warps_by_slots = ((9'(capacity_i.warps) - most) << capacity_i.partitions_log2) | 9'(stop);
endfunction

// The warps dealt before the first that finds no registers. One division, for the fullest
// partition, gives the whole rounds; its remainder shows where the round after those stops.
function automatic logic [8:0] warps_by_regs(input logic [35:0] used);
  logic [8:0] most, rest;
  logic [6:0] rounds;  // saturates at the most warp slots that a partition can have
  logic [1:0] stop;
  most = fullest(used);
  rest = capacity_i.regs - most;
  for (int b = 6; b >= 0; b--) begin
    rounds[b] = (rest >> b) >= shape_i.regs;
    if (rounds[b]) rest = rest - (shape_i.regs << b);
  end
  stop = 2'd0;
  for (int j = 3; j >= 0; j--) if (most - used[j*9+:9] + rest < shape_i.regs) stop = 2'(j);
  warps_by_regs = (9'(rounds) << capacity_i.partitions_log2) | 9'(stop);
endfunction

function automatic logic [CountW-1:0] lesser(input logic [CountW-1:0] lhs,
                                             input logic [CountW-1:0] rhs);
  lesser = lhs < rhs ? lhs : rhs;
endfunction

// `size` is the shared memory that the SM is set to, or would be.
function automatic logic [CountW-1:0] room_of(input logic [LoadW-1:0] load, input logic [1:0] from,
                                              input logic [11:0] size,
                                              input logic [CountW-1:0] resident);
  logic [35:0] regs;
  logic [6:0] warps3, warps2, warps1, warps0, barriers;
  logic [11:0] shared;
  logic [5:0] clustered, cluster_slots;
  logic [8:0] by_slots, by_regs;
  logic [CountW-1:0] counted, divided;

  {regs, warps3, warps2, warps1, warps0, shared, barriers, clustered} = load;

  counted = CountW'(capacity_i.slots) - resident;
  cluster_slots = capacity_i.cluster_slots - clustered;
  if (shape_i.cluster > 5'd1 && cluster_slots < 6'(counted)) counted = CountW'(cluster_slots);
  if (size < shape_i.carveout) counted = '0;

  by_slots = warps_by_slots(dealt({9'(warps3), 9'(warps2), 9'(warps1), 9'(warps0)}, from));
  by_regs = warps_by_regs(dealt(regs, from));
  divided = lesser(times(size - shared, shape_i.shared),
                   times({5'd0, capacity_i.barriers - barriers}, 12'(shape_i.barriers)));
  room_of = lesser(lesser(counted, divided),
                   times({3'd0, by_slots < by_regs ? by_slots : by_regs}, 12'(shape_i.warps)));
endfunction
