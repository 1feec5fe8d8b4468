//! Writes programs whose accuracy depends on how they are written, each with the inputs at which it does.

pub struct Fragile {
    pub text: String,
    /// Each has a value for `x0`, `x1` and so on.
    pub points: Vec<Vec<f64>>,
}

/// Every program has this many inputs, so that its pieces can share them.
const INPUTS: usize = 8;
const POINTS_PER_PIECE: usize = 4;

struct Writer {
    /// The state of a xorshift generator.
    state: u64,
    program: Fragile,
    names: usize,
}

/// One to three pieces on the same inputs. The results are named `y1`, `y2` and so on.
pub fn fragile(seed: u64) -> Fragile {
    let program = Fragile { text: String::new(), points: Vec::new() };
    let mut writer = Writer { state: seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) | 1, program, names: 0 };
    let pieces = [
        Writer::shifted_polynomial,
        Writer::recurrence,
        Writer::guard,
        Writer::shares,
        Writer::scaled_quotients,
        Writer::variance,
        Writer::differences,
    ];
    for _ in 0..=writer.below(3) {
        let mut inputs: Vec<usize> = (0..INPUTS).collect();
        (1..INPUTS).for_each(|place| inputs.swap(place, writer.below(place + 1)));
        writer.pick(&pieces)(&mut writer, &inputs);
    }
    writer.program
}

impl Writer {
    fn below(&mut self, count: usize) -> usize {
        self.state ^= self.state << 13;
        self.state ^= self.state >> 7;
        self.state ^= self.state << 17;
        (self.state >> 11) as usize % count
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.below(1 << 31) as f64 / f64::from(1u32 << 31)
    }

    /// Ten to a power between these.
    fn size(&mut self, low: f64, high: f64) -> f64 {
        10f64.powf(self.between(low, high))
    }

    fn coefficient(&mut self) -> &'static str {
        self.pick(&["1", "2", "3", "5", "12", "(-1)", "(-4)", "0.5", "0.1", "1.987741191535363", "(-0.003)"])
    }

    fn assign(&mut self, prefix: char, value: String) -> String {
        self.names += 1;
        self.program.text += &format!("{prefix}{} = {value}\n", self.names);
        format!("{prefix}{}", self.names)
    }

    /// Adds points at which the inputs are ordinary but for those that `set` changes.
    fn points(&mut self, set: impl Fn(&mut Writer, &mut [f64])) {
        for _ in 0..POINTS_PER_PIECE {
            let mut point: Vec<f64> = (0..INPUTS).map(|_| self.between(0.5, 1.5) * 0.9).collect();
            set(self, &mut point);
            self.program.points.push(point);
        }
    }

    fn shifted_polynomial(&mut self, x: &[usize]) {
        let centre = self.pick(&[1.0, 3.0, 273.15, 1000.0, 2451545.0]);
        let d = self.assign('t', format!("x{} - {centre}", x[0]));
        for _ in 0..=self.below(2) {
            let (mut value, is_nested) = (self.coefficient().to_owned(), self.below(2) == 0);
            for power in 1..3 + self.below(4) {
                let c = self.coefficient();
                value = if is_nested {
                    format!("{c} + {d}*({value})")
                } else {
                    format!("{value} + {c}{}", format!("*{d}").repeat(power))
                };
            }
            self.assign('y', value);
        }
        self.points(|writer, point| point[x[0]] = centre + writer.size(-6.0, 0.0));
    }

    fn recurrence(&mut self, x: &[usize]) {
        let (mut before, mut last, kind) = ("1".to_owned(), format!("x{}", x[0]), self.below(3));
        for n in 1..3 + self.below(28) {
            let next = match kind {
                0 => format!("2*x{}*{last} - {before}", x[0]),
                1 => format!("({}*x{}*{last} - {n}*{before})/{}", 2 * n + 1, x[0], n + 1),
                _ => format!("{last} + 0.25*(x{} - {last})", x[n % INPUTS]),
            };
            before = std::mem::replace(&mut last, self.assign('t', next));
        }
        self.assign('y', last);
        self.points(|writer, point| point[x[0]] = writer.between(-1.0, 1.0));
    }

    fn guard(&mut self, x: &[usize]) {
        let (tiny, is_pair) = (self.pick(&["1e-20", "1e-12", "1e-30"]), self.below(2) == 0);
        let near = if is_pair { format!("x{}", x[1]) } else { "1".into() };
        for other in 2..3 + self.below(2) {
            let (guarded, other) = (format!("({near} - x{} + {tiny})", x[0]), x[other]);
            let value = [
                format!("x{other}/{guarded}"),
                format!("x{other}*{guarded}*{guarded}"),
                format!("x{other}/{guarded} + 1/{guarded}"),
            ];
            let choice = self.below(value.len());
            self.assign('y', value[choice].clone());
        }
        self.points(|writer, point| {
            let gap = writer.size(-14.0, -6.0) * writer.below(2) as f64;
            point[x[0]] = if is_pair { point[x[1]] } else { 1.0 } - gap;
        });
    }

    fn shares(&mut self, x: &[usize]) {
        let x = &x[..2 + self.below(4)];
        let sum = |skipped: usize| {
            Vec::from_iter(x.iter().filter(|&&input| input != skipped).map(|input| format!("x{input}"))).join(" + ")
        };
        let (total, kind) = (self.assign('t', sum(INPUTS)), self.below(3));
        for &input in x {
            let value = [format!("x{input}/{total}"), format!("({})/{total}", sum(input)), sum(input)];
            self.assign('y', value[kind].clone());
        }
        self.points(|writer, point| point[writer.pick(x)] = writer.size(6.0, 18.0));
    }

    fn scaled_quotients(&mut self, x: &[usize]) {
        let quotients: Vec<String> =
            x.chunks(2).take(2 + self.below(3)).map(|pair| format!("(x{}/x{})", pair[0], pair[1])).collect();
        self.assign('y', quotients.join("*"));
        if self.below(2) == 0 {
            self.assign('y', format!("{0}*{0} + {1}*{1}", quotients[0], quotients[1]));
        }
        self.points(|writer, point| {
            let scale = writer.size(100.0, 250.0).powi(writer.pick(&[1, -1]));
            point.iter_mut().for_each(|value| *value *= scale);
        });
    }

    fn variance(&mut self, x: &[usize]) {
        let names: Vec<String> = x[..2 + self.below(6)].iter().map(|input| format!("x{input}")).collect();
        let mean = self.assign('t', format!("({})/{}", names.join(" + "), names.len()));
        let squares: Vec<String> = names.iter().map(|name| format!("({name} - {mean})*({name} - {mean})")).collect();
        self.assign('y', format!("({})/{}", squares.join(" + "), names.len()));
        self.close_points();
    }

    fn differences(&mut self, x: &[usize]) {
        let [a, b, c, d, e, f] = [0, 1, 2, 3, 4, 5].map(|place| format!("x{}", x[place]));
        let values = [
            format!("({a} - {b})*({a} + {b})"),
            format!("({c} - {a})*({f} - {b}) - ({d} - {b})*({e} - {a})"),
            format!("({a} - {b})*{c} + ({b} - {d})*{c} + ({a} - {d})*{e}"),
            format!("({a} - {b})*({b} - {c})*({a} - {c})"),
            format!("(({a} - {b}) - ({b} - {c}))/({d}*{d})"),
        ];
        for _ in 0..=self.below(3) {
            let choice = self.below(values.len());
            self.assign('y', values[choice].clone());
        }
        self.close_points();
    }

    fn close_points(&mut self) {
        self.points(|writer, point| {
            let centre = writer.size(4.0, 10.0);
            point.iter_mut().for_each(|value| *value += centre);
        });
    }
}
