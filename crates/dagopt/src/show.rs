//! Chooses how a DAG or a flow graph is shown.

#[cfg(feature = "pictures")]
use crate::draw::{self, Look, export};
use crate::ir::Role;
use crate::view::{BlockNames, Flow, Graph, Listing, flow, json, table};
use crate::{Error, GraphFormat, Level, Notation, Program, ViewOptions};

impl Program {
    /// Shows the DAG of each block. Nodes are numbered from 1 in the order of their creation.
    ///
    /// ```
    /// use dagopt::{GraphFormat, ViewOptions};
    ///
    /// let program = dagopt::parse("x = (a + b) * (a + b)", &Default::default())?;
    /// let table = program.dag(GraphFormat::Table, &ViewOptions::default())?;
    /// assert!(table.contains("n4    *      n3, n3    x"));
    /// # Ok::<(), dagopt::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// For an SVG picture of more than [`PICTURE_NODES`](crate::limits::PICTURE_NODES) nodes.
    pub fn dag(&self, format: GraphFormat, options: &ViewOptions) -> Result<String, Error> {
        let listing = self.shown(options)?;
        let graphs = Graph::of_blocks(&listing.outlines(), options, false);
        Ok(match format {
            GraphFormat::Table => table::of_graphs(&graphs, options.language),
            GraphFormat::Json => json::of_graphs(&graphs),
            #[cfg(feature = "pictures")]
            GraphFormat::Dot => export::dot_of_graphs(&graphs, Look::new(options)),
            #[cfg(feature = "pictures")]
            GraphFormat::Mermaid => export::mermaid_of_graphs(&graphs, Look::new(options)),
            #[cfg(feature = "pictures")]
            GraphFormat::Svg => draw::picture(&graphs, Look::new(options))?,
            #[cfg(not(feature = "pictures"))]
            _ => return Err(Error::left_out("pictures")),
        })
    }

    /// Shows the basic blocks of each function, the jumps between them, and the names that are live around them.
    ///
    /// ```
    /// use dagopt::{GraphFormat, ViewOptions};
    ///
    /// let program = dagopt::parse("i = 0; L: i = i + 1; if i < n goto L", &Default::default())?;
    /// assert!(program.flow_graph(GraphFormat::Mermaid, &ViewOptions::default())?.contains("B2 -->|true| B2"));
    /// # Ok::<(), dagopt::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// For an SVG picture of more than [`PICTURE_NODES`](crate::limits::PICTURE_NODES) blocks, and for live sets past
    /// [`LIVE_SET_SIZE`](crate::limits::LIVE_SET_SIZE) or [`LIVE_SET_BYTES`](crate::limits::LIVE_SET_BYTES).
    pub fn flow_graph(&self, format: GraphFormat, options: &ViewOptions) -> Result<String, Error> {
        let listing = self.shown(options)?;
        let outlines = listing.outlines();
        let mut flows: Vec<Flow> = outlines.iter().map(Flow::new).collect();
        let mut find_live_sets =
            || flows.iter_mut().zip(&outlines).try_for_each(|(flow, outline)| flow.find_live_sets(outline));
        match format {
            GraphFormat::Table | GraphFormat::Json => find_live_sets()?,
            // A picture does without sets that are too large.
            GraphFormat::Svg => drop(find_live_sets()),
            GraphFormat::Dot | GraphFormat::Mermaid => {}
        }
        Ok(match format {
            GraphFormat::Table => flow::tables(&flows, options.language),
            GraphFormat::Json => json::of_flows(&flows),
            #[cfg(feature = "pictures")]
            GraphFormat::Dot => export::dot_of_flows(&flows),
            #[cfg(feature = "pictures")]
            GraphFormat::Mermaid => export::mermaid_of_flows(&flows),
            #[cfg(feature = "pictures")]
            GraphFormat::Svg => draw::flow::picture(&flows, options.language)?,
            #[cfg(not(feature = "pictures"))]
            _ => return Err(Error::left_out("pictures")),
        })
    }

    /// Each name that three-address code assigns, and whether it is needed afterwards. Other notations have none.
    ///
    /// ```
    /// let program = dagopt::parse("t1 = a + b; x = t1 * t1", &Default::default())?;
    /// assert_eq!(program.assigned_names(), [("t1", false), ("x", true)]);
    /// # Ok::<(), dagopt::Error>(())
    /// ```
    pub fn assigned_names(&self) -> Vec<(&str, bool)> {
        let Some(function) = self.functions.first().filter(|_| self.notation == Notation::Tac) else {
            return Vec::new();
        };
        let assigned = BlockNames::of(function, &function.code).defines.into_iter();
        let names = assigned.map(|var| (function.name(var), function.role(var).is(Role::RESULT)));
        names.filter(|(name, _)| !name.is_empty()).collect()
    }

    /// Up to the textbook's level the code is shown as it was written.
    fn shown(&self, options: &ViewOptions) -> Result<Listing<'_>, Error> {
        match options.optimize.level {
            Level::O0 | Level::O1 => Ok(Listing::as_written(self)),
            _ => Listing::optimized(options.known_result().map_or_else(|| self.optimize(&options.optimize), Ok)?),
        }
    }
}
