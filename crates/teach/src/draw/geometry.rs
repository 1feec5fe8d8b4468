//! Points, rounded boxes and curves. The y axis points down.

use std::fmt;
use std::ops::{Add, Mul, Sub};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Point {
    pub x: f64,
    pub y: f64,
}

pub(super) const fn at(x: f64, y: f64) -> Point {
    Point { x, y }
}

impl Point {
    /// The unit vector that is `degrees` to the right of straight down.
    pub fn towards(degrees: f64) -> Point {
        at(libm::sin(degrees.to_radians()), libm::cos(degrees.to_radians()))
    }

    /// The inverse of [`Point::towards`].
    pub fn degrees(self) -> f64 {
        libm::atan2(self.x, self.y).to_degrees()
    }

    pub fn length(self) -> f64 {
        (self.x * self.x + self.y * self.y).sqrt()
    }
}

impl Add for Point {
    type Output = Point;

    fn add(self, other: Point) -> Point {
        at(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Point {
    type Output = Point;

    fn sub(self, other: Point) -> Point {
        at(self.x - other.x, self.y - other.y)
    }
}

impl Mul<f64> for Point {
    type Output = Point;

    fn mul(self, factor: f64) -> Point {
        at(self.x * factor, self.y * factor)
    }
}

/// A coordinate as SVG gets it: to a tenth.
pub(super) fn short(x: f64) -> f64 {
    (x * 10.0).round() / 10.0 + 0.0
}

impl fmt::Display for Point {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{},{}", short(self.x), short(self.y))
    }
}

/// A rectangle with rounded corners, which may be a circle.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    pub centre: Point,
    pub half: Point,
    pub radius: f64,
}

impl Shape {
    pub fn between(min: Point, max: Point) -> Shape {
        Shape { centre: (min + max) * 0.5, half: (max - min) * 0.5, radius: 0.0 }
    }

    pub fn min(self) -> Point {
        self.centre - self.half
    }

    pub fn max(self) -> Point {
        self.centre + self.half
    }

    pub fn moved(self, by: Point) -> Shape {
        Shape { centre: self.centre + by, ..self }
    }

    /// The rectangle around both.
    pub fn union(self, other: Shape) -> Shape {
        let (a, b, c, d) = (self.min(), other.min(), self.max(), other.max());
        Shape::between(at(a.x.min(b.x), a.y.min(b.y)), at(c.x.max(d.x), c.y.max(d.y)))
    }

    /// Negative inside.
    pub fn distance(self, point: Point) -> f64 {
        let offset = point - self.centre;
        let (x, y) = (offset.x.abs() - self.half.x + self.radius, offset.y.abs() - self.half.y + self.radius);
        at(x.max(0.0), y.max(0.0)).length() + x.max(y).min(0.0) - self.radius
    }

    /// Where a line that heads for the centre in this direction meets the outline.
    pub fn entry(self, direction: Point) -> Point {
        self.crossing(self.centre, self.centre - direction * (self.half.x + self.half.y))
    }

    /// Where the outline lies on the way from a point inside to one outside.
    pub fn crossing(self, mut inside: Point, mut outside: Point) -> Point {
        for _ in 0..24 {
            let middle = (inside + outside) * 0.5;
            *(if self.distance(middle) < 0.0 { &mut inside } else { &mut outside }) = middle;
        }
        outside
    }
}

/// A cubic Bézier curve.
#[derive(Clone, Copy)]
pub(super) struct Curve(pub [Point; 4]);

impl Curve {
    pub fn line(from: Point, to: Point) -> Curve {
        Curve([from, from, to, to])
    }

    /// Points along it, at most `step` apart.
    pub fn samples(self, step: f64) -> impl Iterator<Item = Point> {
        let [a, b, c, d] = self.0;
        let speed = 1.5 * ((b - a).length() + (c - b).length() + (d - c).length());
        let count = (speed / step) as usize + 2;
        (0..=count).map(move |index| {
            let t = index as f64 / count as f64;
            let s = 1.0 - t;
            a * (s * s * s) + b * (3.0 * s * s * t) + c * (3.0 * s * t * t) + d * (t * t * t)
        })
    }
}

/// Curves that join end to start, as SVG's path data.
pub(super) fn path_data(curves: &[Curve], offset: Point) -> String {
    let mut data = format!("M{}", curves[0].0[0] + offset);
    for curve in curves {
        let [a, b, c, d] = curve.0.map(|point| point + offset);
        data += &if (a, c) == (b, d) { format!("L{d}") } else { format!("C{b} {c} {d}") };
    }
    data
}
