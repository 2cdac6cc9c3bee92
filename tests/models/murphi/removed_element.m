-- expect: --deadlock off => result=holds
-- expect: --deadlock off -D USE=1 => errors=violated@1
-- expect: --deadlock off -D USE=2 => errors=violated@1
-- expect: --deadlock off -D USE=3 => errors=violated@1
-- expect: --deadlock off -D USE=4 => errors=violated@1
const USE: 0;
type Bag: multiset [2] of 0..3;
var full, empty: Bag; x: 0..3;
startstate multisetadd(2, full); end;
choose i: full do
  rule
    x := full[i];
    if USE = 1 then x := empty[i]; end;
    alias before: full[i] do
      multisetremove(i, full);
      x := before;
    end;
    if USE = 2 then x := full[i]; end;
    if USE = 3 then full[i] := 1; end;
    if USE = 4 then alias after: full[i] do x := after; end; end;
  end;
end;
