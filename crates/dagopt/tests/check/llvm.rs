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
        Comparison::ProvedUnlessUndef
    );
}

#[test]
fn a_difference_is_shown_on_small_numbers() {
    let comparison =
        check("i32", "%s = add i32 %a, %b; %r = sdiv i32 %s, 8", "%s = add i32 %a, %b; %r = ashr i32 %s, 3");
    let Ok(Comparison::Different(difference)) = comparison else { panic!("{comparison:?}") };
    assert!(difference.input.iter().all(|argument| argument.len() <= "a=-9".len()), "{:?}", difference.input);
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

/// `None` is a refusal, and `Some(true)` a proof. Each function is its text from after `define` on.
fn verdict(first: &str, second: &str) -> Option<bool> {
    let [first, second] = [first, second].map(|text| {
        let text =
            format!("define {}\n}}\nattributes #0 = {{ nounwind memory(argmem: read) }}", text.replace("; ", "\n"));
        dagopt::parse(text, &ParseOptions::default().notation(Notation::Llvm)).unwrap()
    });
    let comparison = first.check(&second).ok()?;
    assert!(!matches!(comparison, Comparison::Tested { .. }));
    Some(comparison.is_equivalent())
}

#[test]
fn arguments_may_be_poison() {
    let function = |attribute: &str, body: &str| format!("i1 @f(i1 %a, i1 {attribute} %b) {{; %r = {body}; ret i1 %r");
    let (choice, both) = ("select i1 %a, i1 %b, i1 false", "and i1 %a, %b");
    assert_eq!(verdict(&function("", choice), &function("", both)), Some(false));
    assert_eq!(verdict(&function("", both), &function("", choice)), Some(true));
    assert_eq!(verdict(&function("noundef", choice), &function("", both)), Some(true));
    assert_eq!(verdict(&function("", both), &function("noundef", both)), Some(false));
    let floats = |body: &str| {
        format!(
            "double @f(double %a, i1 %p, i1 %q) {{; %c = {body}; %r = select i1 %c, double %a, double 1.0; ret double %r"
        )
    };
    assert_eq!(verdict(&floats("select i1 %p, i1 %q, i1 false"), &floats("and i1 %p, %q")), None);
}

#[test]
fn poison_excuses_no_undefined_behaviour() {
    let function = |body: &str| format!("i8 @f(i8 noundef %a, ptr noundef %p) {{; {body}; ret i8 %r");
    let wraps = "%r = add nuw i8 %a, 1";
    assert_eq!(verdict(&function(wraps), &function("%r = add i8 %a, 1; %q = udiv i8 1, %r")), Some(false));
    let stored = |value: &str| function(&format!("{wraps}; store i8 {value}, ptr %p"));
    let marks_wrap = "%r = add i8 %a, 1; %z = icmp eq i8 %r, 0; %v = select i1 %z, i8 7, i8 %a; store i8 %v, ptr %p";
    assert_eq!(verdict(&stored("%a"), &function(marks_wrap)), Some(false));
}

#[test]
fn attributes_are_followed_or_refused() {
    let function = |result: &str, parameter: &str, own: &str| {
        format!("{result} i8 @f(i8 {parameter} %a) {own} {{; %r = and i8 %a, 7; ret i8 %r")
    };
    let plain = function("", "", "");
    for (second, expected) in [
        (function("range(i8 0, 8)", "", "local_unnamed_addr #0"), Some(true)),
        (function("range(i8 0, 7)", "", ""), Some(false)),
        (function("noundef", "", ""), Some(false)),
        (function("", "range(i8 -1, 8)", ""), Some(false)),
        (function("signext", "", ""), None),
        (function("", "", "noreturn"), None),
        (function("", "returned", ""), None),
    ] {
        assert_eq!(verdict(&plain, &second), expected, "{second}");
    }
    assert_eq!(verdict(&function("", "range(i8 0, 8)", ""), "i8 @f(i8 %a) {; ret i8 %a"), Some(true));
    let least =
        |attribute: &str| format!("i8 @f(i8 %a) {{; %r = call {attribute} i8 @llvm.umin.i8(i8 %a, i8 9); ret i8 %r");
    assert_eq!(
        [10, 9].map(|end| verdict(&least(""), &least(&format!("range(i8 0, {end})")))),
        [Some(true), Some(false)]
    );
    let nan_to_zero = "double @f(double nofpclass(nan) %a) {; %c = fcmp une double %a, %a; %r = select i1 %c, double 0.0, double %a; ret double %r";
    assert_eq!(verdict(nan_to_zero, "double @f(double %a) {; ret double %a"), None);
}

#[test]
fn the_second_may_access_only_what_the_first_does() {
    let function =
        |own: &str, body: &str| format!("i32 @f(ptr %p) {own} {{; %r = load i32, ptr %p, align 4; {body}; ret i32 %r");
    let (plain, next) = (function("", ""), "%q = getelementptr i32, ptr %p, i64 1; %x = load i32, ptr %q");
    assert_eq!(verdict(&function("", next), &function("#0", "")), Some(true));
    assert_eq!(verdict(&plain, &function("", next)), None);
    assert_eq!(verdict(&plain, &function("", "store i32 %r, ptr %p")), None);
    assert_eq!(verdict(&plain, &plain.replace("align 4", "align 16")), None);
    assert_eq!(verdict(&plain, &plain.replace("align 4", "align 4, !range !1")), None);
    assert_eq!(verdict(&function("", "store i32 1, ptr %p"), &function("#0", "store i32 1, ptr %p")), Some(false));
}

#[test]
fn a_fast_instruction_frees_only_what_it_computes() {
    let function = |body: &str| format!("double @f(double %x, double %y) {{; %d = fadd fast double %y, %y; {body}");
    let rounded = "%a = fadd double %x, 1.0e20; %b = fsub double %a, 1.0e20; ret double %b";
    assert_eq!(verdict(&function("ret double %x"), &function(rounded)), None);
}

#[test]
fn the_layout_and_the_spelling_of_attributes_count() {
    let stores = |own: &str, result: u8| format!("i64 @f(ptr %p) {own} {{; store i64 1, ptr %p; ret i64 {result}");
    assert_eq!(verdict(&stores("memory(argmem : readwrite)", 1), &stores("", 2)), Some(false));
    assert_eq!(verdict(&stores("memory(none)", 1), &stores("", 2)), None);
    assert_eq!(verdict(&stores("", 1), &stores("", 1).replace("ptr %p;", "ptr %p, align 8;")), None);
    for (layout, expected) in [("e-p:32:32", None), ("i32:64", None), ("e-m:e-p270:32:32-i64:64-f80:128", Some(true))] {
        let module = format!("void @g() {{; ret void; }}; target datalayout = \"{layout}\"; define {}", stores("", 1));
        assert_eq!(verdict(&module, &module), expected, "{layout}");
    }
}

#[test]
fn a_proof_covers_undef_only_where_it_holds() {
    let verdict = |first: &str, second: &str| check("i32", first, second).unwrap();
    let (doubled, added) = ("%r = mul T %a, 2", "%r = add T %a, %a");
    assert_eq!(verdict(doubled, added), Comparison::ProvedUnlessUndef);
    assert_eq!(verdict(added, doubled), Comparison::Proved);
    assert_eq!(verdict("%r = add nsw T %a, %a", added), Comparison::Proved);
    let stored =
        |body: &str| format!("{body}; store T %r, ptr %p; %z = load T, ptr %p").replace("%r", "%v").replace("%z", "%r");
    assert_eq!(verdict(&stored(doubled), &stored(added)), Comparison::ProvedUnlessUndef);
    assert_eq!(verdict(&stored(added), &stored(added)), Comparison::Proved);
    for (promise, expected) in [("", Comparison::ProvedUnlessUndef), (", !noundef !0", Comparison::Proved)] {
        let loaded = |body: &str| format!("%x = load T, ptr %p{promise}; {}", body.replace("%a", "%x"));
        assert_eq!(verdict(&loaded(doubled), &loaded(added)), expected);
    }
    let [first, second] = ["mul i8 %a, 2", "add i8 %a, %a"].map(|body| {
        let text = format!("define i8 @f(i8 noundef %a) {{\n%r = {body}\nret i8 %r\n}}");
        dagopt::parse(text, &ParseOptions::default().notation(Notation::Llvm)).unwrap()
    });
    assert_eq!(first.check(&second).unwrap(), Comparison::Proved);
}
