-- The caller reads the destination that the last round left.
-- expect: --deadlock off => symmetry=False
type P: scalarset(3); M: record src, dst: P; end;
var box: array[P] of M; last: P;
procedure send(m: M); begin box[m.dst] := m; end;
procedure multicast(var m: M); begin
  for p: P do
    if p != m.src then m.dst := p; send(m); end;
  end;
end;
startstate undefine box; undefine last; end;
ruleset p: P do
  rule "tell" var m: M; begin m.src := p; multicast(m); last := m.dst; end;
end;
