-- Enough states to fill a batch, and guards that are errors in only some of them.
-- expect: --deadlock off => errors=violated@1 ordered=violated@3
type Node: scalarset(3); Who: union {enum {Nobody}, Node}; Index: 0..4;
var row: array [Index] of 0..2; at: Index; owner: Node; last: Who;
startstate at := 0; row[0] := 0; end;
ruleset i: Index; v: 0..2 do
  rule isundefined(row[i]) & (i = 0 ? true : !isundefined(row[i - 1])) ==> row[i] := v; end;
end;
rule at < 4 & row[at] != row[at + 1] ==> at := at + 1; end;
ruleset n: Node do
  rule (owner = last | last = Nobody) & exists i: Index do row[i] = 2 end ==> owner := n; end;
  rule owner = n & last != owner ==> last := owner; end;
  rule last = n & (at % 2 = 0 ? last : Nobody) = owner ==> last := Nobody; end;
end;
invariant "ordered" forall i: 0..3 do isundefined(row[i + 1]) | i < 2 | row[i] <= row[i + 1] end;
