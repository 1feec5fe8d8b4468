//! Verdicts on LLVM IR.

use dagopt::{Comparison, Error, Notation, ParseOptions};

/// Each body is a list of instructions, of which the last gives `%r`.
fn check(ty: &str, first: &str, second: &str) -> Result<Comparison, Error> {
    let [first, second] = [first, second].map(|body| {
        let body = body.replace("; ", "\n").replace('T', ty);
        let text = format!("define {ty} @f({ty} %a, {ty} %b, ptr noalias %p) {{\n{body}\nret {ty} %r\n}}");
        dagopt::parse(text, &ParseOptions::default().notation(Notation::Llvm)).unwrap()
    });
    first.check(&second)
}

#[test]
fn integers_of_every_width() {
    for ty in ["i8", "i32", "i64"] {
        let holds = |first, second| check(ty, first, second).unwrap().is_equivalent();
        assert!(holds("%r = udiv T %a, 4", "%r = lshr T %a, 2"));
        assert!(!holds("%r = sdiv T %a, 4", "%r = ashr T %a, 2"));
        assert!(holds("%r = urem T %a, %b", "%q = udiv T %a, %b; %m = mul T %q, %b; %r = sub T %a, %m"));
        assert!(!holds("%c = icmp ult T %a, %b; %r = sext i1 %c to T", "%c = icmp slt T %a, %b; %r = sext i1 %c to T"));
    }
    let factored = "%s = add T %a, %b; %r = mul T %s, %a";
    assert_eq!(
        check("i32", "%x = mul nsw T %a, %a; %y = mul T %a, %b; %r = add T %x, %y", factored).unwrap(),
        Comparison::Proved
    );
}

#[test]
fn poison_may_go_but_not_come() {
    for ty in ["i8", "i32", "i64"] {
        let holds = |first: &str, second: &str| check(ty, first, second).unwrap().is_equivalent();
        for (opcode, flag) in
            [("add", "nsw"), ("sub", "nuw"), ("mul", "nsw"), ("shl", "nuw"), ("or", "disjoint"), ("ashr", "exact")]
        {
            let (plain, flagged) = (format!("%r = {opcode} T %a, %b"), format!("%r = {opcode} {flag} T %a, %b"));
            assert!(holds(&flagged, &plain) && holds(&flagged, &flagged) && !holds(&plain, &flagged), "{ty} {flagged}");
        }
        assert!(holds("%d = shl nsw T %a, 1; %r = ashr T %d, 1", "%r = or T %a, 0"));
        let guarded =
            "%z = icmp eq T %b, 0; %d = select i1 %z, T 1, T %b; %q = udiv T %a, %d; %r = select i1 %z, T 0, T %q";
        assert!(!holds(guarded, "%z = icmp eq T %b, 0; %q = udiv T %a, %b; %r = select i1 %z, T 0, T %q"));
    }
}

#[test]
fn floats_are_real_numbers_only_if_they_are_fast() {
    let (left, right) = ("%s = fadd F T %a, %b; %r = fsub F T %s, %a", "%r = fmul F T %b, 1.0");
    let with = |first: &str, second: &str| check("double", &left.replace('F', first), &right.replace('F', second));
    assert_eq!(with("fast", "fast").unwrap(), Comparison::Proved);
    assert!(!with("", "").unwrap().is_equivalent());
    assert!(with("", "fast").is_err());
    assert!(check("double", "%r = fdiv fast T %a, 3.0", "%r = fmul fast T %a, 0x3FD5555555555555").is_err());
}

#[test]
fn flags_of_floats_count_where_they_stand() {
    let verdict = |first: &str, second: &str| check("double", first, second).ok().map(|found| found.is_equivalent());
    let (inner, outer) = ("%s = fadd nnan T %a, %b; %r = fmul T %s, %b", "%s = fadd T %a, %b; %r = fmul nnan T %s, %b");
    assert_eq!(verdict(inner, inner), Some(true));
    assert_eq!(verdict(inner, outer), None);
    assert_eq!(verdict(inner, "%s = fadd T %a, %b; %r = fmul T %s, %b"), Some(true));
    assert_eq!(verdict(inner, "%s = fsub nnan T %a, %b; %r = fmul T %s, %b"), Some(false));
    assert_eq!(verdict("%x = fadd nnan T %a, %b; %r = fadd T %a, %b", "%r = fadd nnan T %a, %b"), None);
    // The two differ at infinities and NaN, where the first is poison.
    assert_eq!(verdict("%r = fsub nnan ninf T %a, %a", "%r = fadd T 0.0, 0.0"), None);
    let least = |flags: &str| format!("%c = fcmp {flags} olt T %a, %b; %r = select i1 %c, T %a, T %b");
    assert_eq!([verdict(&least("nnan"), &least("")), verdict(&least(""), &least("nnan"))], [Some(true), None]);
    assert_eq!(verdict("%r = fadd nsz T %a, %b", "%r = fadd nsz T %b, %a"), Some(true));
    assert_ne!(verdict("%r = fsub nsz T %a, %b", "%r = fsub nsz T %b, %a"), Some(true));
    let rounded =
        "%c = fcmp fast olt T %a, %b; %m = select i1 %c, T %a, T %b; %s = fadd T %m, 1.0e16; %r = fsub T %s, 1.0e16";
    assert_ne!(verdict(&least("fast"), rounded), Some(true));
    let nan_to_zero = "%c = fcmp une T %a, %a; %x = select i1 %c, T 0.0, T %a; %r = fadd fast T %x, %b";
    assert_eq!(verdict(nan_to_zero, "%r = fadd fast T %a, %b"), None);
}

#[test]
fn stores_count() {
    let store = |place: &str| format!("%q = getelementptr inbounds {place}; store T %a, ptr %q; %r = load T, ptr %p");
    assert_eq!(check("i32", &store("T, ptr %p, i64 2"), &store("i8, ptr %p, i64 8")).unwrap(), Comparison::Proved);
    assert!(!check("i32", &store("T, ptr %p, i64 2"), &store("i8, ptr %p, i64 4")).unwrap().is_equivalent());
}
