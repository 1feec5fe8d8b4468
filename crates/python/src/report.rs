//! What the pipeline has made of a program.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use dagopt::{EmitOptions, GraphFormat, Target, ViewOptions};
use pyo3::prelude::*;
use pyo3::types::PyList;

use crate::builder::{Row, row};
use crate::function::nodes;
use crate::program::{warnings, watch};
use crate::voice::VOICE;
use crate::{named, raised, worker};

/// The choices of `Optimized.emit`.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Style {
    name: String,
    arrays: bool,
    split: usize,
    header: bool,
    index_from_one: bool,
    batch: bool,
    uniform: Vec<String>,
}

/// What a compiled function is made from.
#[pyclass(frozen, get_all, module = "dagopt._native")]
pub struct Flat {
    nodes: Py<PyList>,
    fusable: Vec<usize>,
    precision: String,
    /// The name and the subscripts of each.
    inputs: Vec<(String, Vec<i64>)>,
}

#[pyclass(frozen, module = "dagopt._native")]
pub struct Report(pub Arc<dagopt::Report>);

/// The optimized program, ready to be compiled.
fn prepared(report: &dagopt::Report, is_wanted: Arc<AtomicBool>) -> Result<&dagopt::Program, dagopt::Error> {
    report.optimized.prepare(&EmitOptions::from(Target::C).precision(report.precision()), &watch(is_wanted))?;
    Ok(&report.optimized)
}

#[pymethods]
impl Report {
    /// The code, and the warnings about it.
    fn code(&self, py: Python, target: &str, style: Style) -> PyResult<(String, Vec<String>)> {
        let options = EmitOptions::from(named::<Target>(target)?).name(style.name).arrays(style.arrays);
        let options = options.split(style.split).header(style.header).indexes_from_one(style.index_from_one);
        let (report, options) = (self.0.clone(), options.batch(style.batch).uniform(style.uniform));
        let code = worker::run(py, move |is_wanted| {
            report.optimized.prepare(&options.clone().precision(report.precision()), &watch(is_wanted))?;
            report.code(&options)
        })?;
        Ok((code.text, warnings(&code.warnings, "")))
    }

    fn nodes(&self, py: Python) -> PyResult<Vec<Row>> {
        py.detach(|| self.0.optimized.nodes()).map_err(raised)?.iter().map(|node| row(py, node)).collect()
    }

    fn flatten(&self, py: Python) -> PyResult<Flat> {
        let report = self.0.clone();
        let flat = worker::run(py, move |is_wanted| prepared(&report, is_wanted)?.flatten(report.precision()))?;
        let (nodes, marks) = (&flat.formulas.nodes, &flat.formulas.marks);
        let tuples = nodes.iter().map(|node| nodes::tuple(py, node)).collect::<PyResult<Vec<_>>>()?;
        Ok(Flat {
            nodes: PyList::new(py, tuples)?.unbind(),
            fusable: (0..nodes.len()).filter(|&at| nodes[at].arithmetic().is_some() && !marks[at].is_fragile).collect(),
            precision: flat.precision.to_string(),
            inputs: flat.inputs.into_iter().map(|place| (place.name, place.indices)).collect(),
        })
    }

    fn pattern(&self, py: Python) -> PyResult<BTreeMap<String, Vec<Vec<i64>>>> {
        let report = self.0.clone();
        worker::run(py, move |is_wanted| prepared(&report, is_wanted)?.pattern(report.precision()))
    }

    fn picture(&self, py: Python, style: &str) -> PyResult<String> {
        let (report, options) = (self.0.clone(), ViewOptions::default().style(named(style)?));
        worker::run(py, move |_| report.optimized.dag(GraphFormat::Svg, &options))
    }

    /// Before and after.
    fn counts(&self, py: Python) -> [Vec<(&'static str, usize)>; 2] {
        py.detach(|| [&self.0.written, &self.0.optimized].map(|program| program.counts().named()))
    }

    /// The inputs, the arrays, the outputs and the functions.
    fn signature(&self) -> [Vec<String>; 4] {
        let signature = self.0.written.signature();
        [signature.inputs, signature.arrays, signature.outputs, signature.functions]
    }

    /// For each array: its lengths, whether it is read, and whether it is written.
    fn shapes(&self) -> Vec<(Vec<Option<u64>>, bool, bool)> {
        let shapes = self.0.written.signature().shapes.into_iter();
        shapes.map(|shape| (shape.lengths, shape.is_read, shape.is_written)).collect()
    }

    fn finding(&self) -> Option<String> {
        self.0.finding().map(|finding| finding.text(VOICE))
    }

    fn lower_bound(&self) -> Option<usize> {
        Some(self.0.minimality.as_ref()?.as_ref().ok()?.lower_bound)
    }
}
