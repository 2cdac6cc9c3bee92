-- expect: --deadlock off => result=holds states=1
type A: enum {a}; B: enum {b}; Some: union {A, B}; Any: union {A, B, enum {c}};
var calls: 0..9;
function next(): Any; begin calls := calls + 1; return c; end;
startstate
  calls := 0;
  assert !ismember(next(), Some);
  switch next() case a, b: error "a wrong case"; end;
  put next();
  assert calls = 3;
end;
