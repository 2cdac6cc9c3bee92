-- No way through the rule uses the slot after filling it again.
-- expect: => symmetry=True result=holds states=2
type P: scalarset(3); Letter: record sender: P; is_read: boolean; end;
var box: multiset [1] of Letter;
ruleset p: P do startstate var l: Letter; begin l.sender := p; l.is_read := false; multisetadd(l, box); end; end;
choose i: box do rule var l: Letter; begin
  l := box[i];
  if l.is_read then multisetremove(i, box); l.is_read := false; multisetadd(l, box); return; end;
  multisetremove(i, box); l.is_read := true; multisetadd(l, box);
end; end;
