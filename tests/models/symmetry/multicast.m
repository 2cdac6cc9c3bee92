-- Each round sets the destination before it sends, and the caller is done with the message.
-- expect: --deadlock off => symmetry=True states=3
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
  rule "tell" var m: M; begin m.src := p; multicast(m); end;
end;
