//! The types of variables, as far as arithmetic depends on them.

/// One floating-point type.
#[derive(Clone, Debug)]
pub(crate) struct Precision {
    /// How the text spells the type; in Fortran, its kind.
    pub name: String,
    /// What that stands for, through all aliases.
    pub meaning: String,
}

impl PartialEq for Precision {
    fn eq(&self, other: &Precision) -> bool {
        self.meaning == other.meaning
    }
}

impl Precision {
    pub fn named(name: &str) -> Precision {
        Precision { name: name.into(), meaning: name.into() }
    }

    /// `None` for a template's parameter, and for a kind or an alias that the text does not define.
    pub fn bits(&self) -> Option<u8> {
        match self.meaning.as_str() {
            "float" => Some(32),
            "double" => Some(64),
            "long double" => Some(128),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Base {
    Real(Precision),
    Integer,
    /// Its arithmetic wraps around.
    Unsigned,
    /// A structure with this name, whose fields may be known.
    Record(String),
    /// No declaration says what it is.
    #[default]
    Unknown,
    /// Known to be no real number and no integer.
    Other,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Shape {
    #[default]
    Scalar,
    /// An array or a pointer, with the first index of each dimension where that is a known constant.
    Array(Vec<Option<i64>>),
    /// A class such as Eigen's, of which `m(i)`, `m(i, j)` and `m[i]` are elements; behind so many pointers.
    Matrix(usize),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Type {
    pub base: Base,
    pub shape: Shape,
}

impl From<Base> for Type {
    fn from(base: Base) -> Type {
        Type { base, shape: Shape::Scalar }
    }
}

impl Type {
    pub fn scalar(&self) -> Option<&Base> {
        (self.shape == Shape::Scalar).then_some(&self.base)
    }

    /// A pointer to this type, or an array of it.
    pub fn pointer(self) -> Type {
        let shape = match self.shape {
            Shape::Scalar => Shape::Array(vec![Some(0)]),
            Shape::Array(firsts) => Shape::Array([firsts, vec![Some(0)]].concat()),
            Shape::Matrix(pointers) => Shape::Matrix(pointers + 1),
        };
        Type { shape, ..self }
    }

    /// The type after so many subscripts.
    pub fn element(&self, count: usize) -> Type {
        let shape = match &self.shape {
            Shape::Array(firsts) if firsts.len() > count => Shape::Array(firsts[count..].to_vec()),
            Shape::Array(firsts) if firsts.len() == count => Shape::Scalar,
            Shape::Matrix(0) => Shape::Scalar,
            Shape::Matrix(pointers) => Shape::Matrix(pointers - 1),
            _ => return if self.base == Base::Other { Base::Other } else { Base::Unknown }.into(),
        };
        Type { base: self.base.clone(), shape }
    }
}
