-- expect: --deadlock off => result=holds
type First: enum {A, B}; Second: enum {C}; Both: union {enum {D}, Second, First};
var last, least: Both; order: 0..9999;
startstate
  order := 0;
  for x: Both do last := x; order := 10 * order + (x = A ? 1 : x = B ? 2 : x = C ? 3 : 4); end;
  clear least;
end;
invariant order = 1234 & last = D & least = A;
