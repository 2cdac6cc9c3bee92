-- expect: --deadlock off => result=holds states=2
var n: 0..99; done: boolean;
startstate n := 0; done := false; end;
rule !done ==>
  for i := 1 to 0 do error "counted down"; end;
  for i := n + 1 to n do error "counted down"; end;
  for i := 0 to 3 by -1 do error "went the wrong way"; end;
  for i: 0..1; j: boolean do n := n + 1; end;
  assert n = 4;
  for i := 1 to n do n := n + 1; end;
  assert n = 8 "the bounds are evaluated once";
  for i := 9223372036854775806 to 9223372036854775807 by 5 do n := 09; end;
  assert n = 9 & 07 = 0x7 & -7 / 2 = -3 & -7 % 2 = -1;
  done := true;
end;
