; Three copies of one sum, and a product that the entry block has already computed.
define i32 @mix(i32 %a, i32 %b, i32 %c) {
entry:
  %ab = add nsw i32 %a, %b
  %0 = add nsw i32 %ab, %c
  %1 = add nsw i32 %0, %a
  %2 = add nsw i32 %1, %b
  %3 = add nsw i32 %2, %c
  %4 = add nsw i32 %3, %a
  %5 = add nsw i32 %4, %b
  %sum = add nsw i32 %5, %c
  %area = mul nsw i32 %a, %b
  %large = icmp sgt i32 %area, 100
  br i1 %large, label %shrink, label %done

shrink:
  %again = mul i32 %b, %a
  %less = sub i32 %sum, %again
  br label %done

done:
  %result = phi i32 [ %sum, %entry ], [ %less, %shrink ]
  ret i32 %result
}
