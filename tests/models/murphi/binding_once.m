-- expect: --deadlock off => result=holds states=2
type Pair: record a, b: 0..3; end;
var i: 0..1; row: array [0..1] of 0..3; pair: record a: 0..3; b: 0..3; end;
procedure spoil(n: 0..3; p: Pair); begin row[0] := 3; pair.a := 3; assert n = 2 & p.a = 0; end;
startstate clear i; clear row; clear pair; end;
alias cell: row[i]; next: i + 1 do
  rule cell = 0 & i = 0 ==> i := 1; cell := 2; assert row[0] = 2 & next = 1; spoil(row[0], pair); end;
end;
