-- expect: result=holds states=2 größe=holds
var größe: 0..1
startstate größe ≔ 0 end
rule “flip” größe ≥ 0 ∧ ¬(größe ≠ größe) ⇒ größe ≔ (1 − größe) × 2 ÷ 2 end
invariant “größe” ∀ i: 0..1 do i = größe → ∃ j: 0..1 do j ≤ i ∨ false end end
