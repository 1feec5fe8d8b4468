//! The blocks of a function as a tree, in which a block sees what was computed in those above it.

use crate::text::Span;

/// An index into [`Scopes`].
pub(super) type Scope = usize;

/// A statement, before which new statements can go.
#[derive(Clone, Debug, Default)]
pub(super) struct Site {
    pub scope: Scope,
    pub span: Span,
}

pub(super) struct Entry {
    /// A block that has run whenever this one runs. A loop's body has none, so that no work moves into it.
    pub parent: Option<Scope>,
    /// The statement that it is part of.
    pub site: Site,
    pub bare_after: Option<usize>,
}

#[derive(Default)]
pub(super) struct Scopes(pub Vec<Entry>);

impl Scopes {
    pub fn add(&mut self, entry: Entry) -> Scope {
        self.0.push(entry);
        self.0.len() - 1
    }

    fn lineage(&self, scope: Scope) -> impl Iterator<Item = Scope> {
        std::iter::successors(Some(scope), |&scope| self.0[scope].parent)
    }

    pub fn sees(&self, from: Scope, other: Scope) -> bool {
        self.lineage(from).any(|scope| scope == other)
    }

    /// The latest site that both of these come after, whenever they run.
    pub fn before_both(&self, a: &Site, b: &Site) -> Option<Site> {
        let common = self.lineage(a.scope).find(|&scope| self.sees(b.scope, scope))?;
        let first = if a.span.start <= b.span.start { a } else { b };
        let outward = std::iter::successors(Some(first), |site| (site.scope != 0).then(|| &self.0[site.scope].site));
        outward.into_iter().find(|site| site.scope == common).cloned()
    }
}
