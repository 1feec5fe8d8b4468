use dagopt::limits::PICTURE_NODES;
use dagopt::{GraphFormat, Language, Level, Program, ViewOptions};
use serde_json::{Value, json};

use super::{assert_has, example, parse};

fn show(program: &Program, format: GraphFormat, level: Level) -> String {
    program.dag(format, &ViewOptions::default().optimize(level.into())).unwrap()
}

fn nodes(text: &str, level: Level) -> Vec<Value> {
    let document: Value = serde_json::from_str(&show(&parse(text), GraphFormat::Json, level)).unwrap();
    document["nodes"].as_array().unwrap().clone()
}

#[test]
fn the_ring_has_the_eight_nodes_of_the_book() {
    assert_has(
        &show(&example("ring.tac"), GraphFormat::Table, Level::O1),
        "n1 3.14 T0 dead; n2 6.28 T1, T3; n3 R; n4 r; n5 + n3, n4 T2, T4; n6 * n2, n5 A, T5; n7 - n3, n4 T6; \
         n8 * n6, n7 B; reads: R, r; defines: T0, T1, T2, A, B, T3, T4, T5, T6; live: A, B",
    );
}

#[test]
fn sizes_match_the_books() {
    for (text, level, size) in [
        ("a + b + (a + b)", Level::O1, (4, 4)),
        ("a + b + a + b", Level::O1, (5, 6)),
        ("a + b + (b + a)", Level::O1, (5, 6)),
        ("a + b + (b + a)", Level::O2, (4, 4)),
        ("a + a + (a + a + a + (a + a + a + a))", Level::O1, (6, 10)),
        ("a + a*(b-c) + (b-c)*d", Level::O1, (9, 10)),
        ("a + a*(b-c) + (b-c)*d", Level::O0, (13, 12)),
        ("x = 2*3 + 2*3", Level::O0, (7, 6)),
        ("a = b * -c + b * -c", Level::O1, (5, 5)),
        ("x = a[i]; a[j] = y; z = a[i]", Level::O1, (7, 7)),
        ("a = b+c; c = a+d; d = b+c; e = d-b; a = e+b", Level::O1, (8, 10)),
        ("", Level::O1, (0, 0)),
    ] {
        let nodes = nodes(text, level);
        let edges: usize = nodes.iter().map(|node| node["operands"].as_array().unwrap().len()).sum();
        assert_eq!((nodes.len(), edges), size, "{text} at -O{level}");
    }
}

#[test]
fn tables_show_subscripts_and_marks() {
    for (text, expected) in [
        ("a = a + b", "n1 a₀; n2 b; n3 + n1, n2 a;"),
        ("x = a; f(); y = a", "n1 a₀ x; n2 f(); n3 a₁ y;"),
        (
            "x = a[i]; a[j] = y; z = b[i]",
            "n3 =[] n1, n2 x killed; n4 j; n5 y; n6 []= n1, n4, n5; n7 b; n8 =[] n7, n2 z; reads",
        ),
        ("live: y; x = a * b; y = 1", "n1 a dead; n2 b dead; n3 * n1, n2 x dead; n4 1 y;"),
        // A constant that was only folded away gets its number when it first has a user.
        ("x = 2 * 3; y = a; z = a + 2", "n1 6 x; n2 a y; n3 2; n4 + n2, n3 z;"),
        ("x = 1; if x goto L; L: y = x", "B2; node label operands names; n3 x y;"),
    ] {
        assert_has(&show(&parse(text), GraphFormat::Table, Level::O1), expected);
    }
}

#[test]
fn json_keeps_its_fields() {
    let document: Value = serde_json::from_str(&show(&parse("a = a * 2"), GraphFormat::Json, Level::O1)).unwrap();
    assert_eq!(document["version"], 1);
    assert_eq!(
        document["blocks"],
        json!([{"function": "", "name": "B1", "reads": ["a"], "defines": ["a"], "live": ["a"]}])
    );
    assert_eq!((&document["nodes"][0]["label"], &document["nodes"][0]["subscript"]), (&json!("a"), &json!(0)));
    assert_eq!(
        document["nodes"][2],
        json!({"id": 3, "op": "*", "operands": [1, 2], "names": ["a"], "label": "*", "subscript": null,
               "dead": false, "killed": false, "block": 0, "spans": [[0, 9]]})
    );
}

#[test]
fn mermaid_numbers_the_operands() {
    let text = show(&parse("x = a < b; y = x - x"), GraphFormat::Mermaid, Level::O1);
    assert_has(
        &text,
        r#"n3(["n3: #60;<br>x"]); n3 -->|1| n1; n3 -->|2| n2; n4(["n4: #45;<br>y"]); n4 -->|1| n3; n4 -->|2| n3"#,
    );
}

#[test]
fn a_picture_past_the_limit_points_to_dot() {
    let sum = |terms: usize| parse(&format!("x = {}", vec!["a"; terms].join(" - ")));
    assert_eq!(show(&sum(PICTURE_NODES), GraphFormat::Svg, Level::O1).matches("data-node=").count(), PICTURE_NODES);
    let error = sum(PICTURE_NODES + 1).dag(GraphFormat::Svg, &ViewOptions::default()).unwrap_err();
    assert!(error.to_string().contains("--to dot"), "{error}");
    assert!(show(&sum(10_000), GraphFormat::Dot, Level::O1).contains("n10000:o2"));
}

/// docs/pictures.md says how to draw them again.
#[test]
fn the_pictures_in_the_docs_are_current() {
    for (language, file) in [(Language::English, "ring.svg"), (Language::Chinese, "ring.zh.svg")] {
        let saved = std::fs::read_to_string(format!("{}/../../docs/{file}", env!("CARGO_MANIFEST_DIR"))).unwrap();
        let drawn = example("ring.tac").dag(GraphFormat::Svg, &ViewOptions::default().language(language)).unwrap();
        assert!(saved.lines().eq(drawn.lines()), "docs/{file} is out of date");
    }
}

#[test]
fn every_edge_lies_inside_the_picture() {
    let numbers = |text: &str| {
        Vec::from_iter(
            text.split(|c: char| !c.is_ascii_digit() && c != '.' && c != '-')
                .filter_map(|word| word.parse::<f64>().ok()),
        )
    };
    let values = |svg: &str, before: &str| {
        Vec::from_iter(svg.split(before).skip(1).map(|rest| numbers(rest.split('"').next().unwrap())))
    };
    let blocks = (0..400).map(|seed| super::blocks::random_block(seed, seed % 4 == 0).join("; "));
    for text in blocks.chain(["a = b + c; c = a + d; d = b + c; e = d - b; a = e + b".to_owned()]) {
        for style in [dagopt::PictureStyle::Dragon, dagopt::PictureStyle::Chinese] {
            let svg = parse(&text).dag(GraphFormat::Svg, &ViewOptions::default().style(style)).unwrap();
            let size = &values(&svg, "viewBox=\"")[0][2..];
            // A path is a start and then cubic curves, or else one straight line.
            for (path, axis) in values(&svg, " d=\"").iter().flat_map(|path| [(path, 0), (path, 1)]) {
                let along: Vec<f64> = path.iter().copied().skip(axis).step_by(2).collect();
                for (p, t) in along.windows(4).step_by(3).flat_map(|p| (0..=20).map(move |t| (p, f64::from(t) / 20.0)))
                {
                    let at = (1.0 - t).powi(3) * p[0]
                        + 3.0 * t * (1.0 - t) * ((1.0 - t) * p[1] + t * p[2])
                        + t.powi(3) * p[3];
                    assert!((1.0..size[axis] - 1.0).contains(&at), "{text}");
                }
            }
        }
    }
}

#[test]
fn the_table_ends_with_totals() {
    let table =
        parse("a = b + c; c = a + d; d = b + c; e = d - b; a = e + b").dag(GraphFormat::Table, &Default::default());
    assert!(table.unwrap().ends_with("8 nodes, 10 edges\n"));
}

#[test]
fn a_temporary_from_another_block_has_the_name_that_the_code_gives_it() {
    let program = parse("L: s = s + p * q; if s < n goto L");
    let code = program.optimize(&Level::O2.into()).unwrap().emit(&Default::default()).unwrap();
    assert!(code.starts_with("t1 = p * q\nL:\ns = s + t1\n"), "{code}");
    assert!(show(&program, GraphFormat::Table, Level::O2).contains("reads:    s, t1, n"));
}
