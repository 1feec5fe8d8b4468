//! The types of variables, as far as arithmetic depends on them.

/// The meaning of a type of which only the kind is known: some real type, or some integer type.
const UNTRACKED: &str = "?";
/// The meaning of every integer type that C promotes to `int`.
const NARROW: &str = "narrow";

/// One floating-point type, or one integer type.
#[derive(Clone, Debug)]
pub(crate) struct NumberType {
    /// How the text spells the type; in Fortran, its kind.
    pub name: String,
    /// What that stands for, through all aliases.
    pub meaning: String,
    /// Whether one of its several definitions is a float of 32 bits.
    pub may_be_single: bool,
    /// Whether callers may pass an integer for it, as they do for Python's `float`.
    pub may_be_whole: bool,
}

impl PartialEq for NumberType {
    fn eq(&self, other: &NumberType) -> bool {
        self.meaning == other.meaning
    }
}

impl NumberType {
    pub fn named(name: &str) -> NumberType {
        NumberType::spelled(name, name)
    }

    pub fn spelled(name: &str, meaning: &str) -> NumberType {
        NumberType { name: name.into(), meaning: meaning.into(), may_be_single: false, may_be_whole: false }
    }

    pub fn untracked() -> NumberType {
        NumberType::named(UNTRACKED)
    }

    pub fn narrow() -> NumberType {
        NumberType::named(NARROW)
    }

    pub fn is_narrow(&self) -> bool {
        self.meaning == NARROW
    }

    /// Whether arithmetic can be done in it, and a temporary declared with it.
    pub fn is_tracked(&self) -> bool {
        self.meaning != UNTRACKED && !self.is_narrow()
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

    pub fn is_unsigned(&self) -> bool {
        self.meaning.starts_with('u') || self.meaning == "size_t"
    }

    /// The unsigned type with the width of this signed one.
    pub fn unsigned(&self) -> NumberType {
        match self.meaning.as_str() {
            "int" => NumberType::named("unsigned"),
            exact if exact.ends_with("_t") => NumberType::named(&format!("u{exact}")),
            long => NumberType::named(&format!("unsigned {long}")),
        }
    }

    fn common_real(&self, other: &NumberType) -> NumberType {
        if self == other {
            return NumberType { may_be_whole: self.may_be_whole && other.may_be_whole, ..self.clone() };
        }
        match (self.bits(), other.bits()) {
            (Some(own), Some(others)) if own > others => self.clone(),
            (Some(_), Some(_)) | (Some(32), None) => other.clone(),
            (None, Some(32)) => self.clone(),
            _ => NumberType::untracked(),
        }
    }

    fn common_integer(&self, other: &NumberType) -> NumberType {
        let is_int = |ty: &NumberType| ty.meaning == "int" || ty.is_narrow();
        match (is_int(self), is_int(other)) {
            (true, true) => NumberType::named("int"),
            (true, false) => other.clone(),
            (false, true) => self.clone(),
            (false, false) if self == other => self.clone(),
            (false, false) => NumberType::untracked(),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Base {
    Real(NumberType),
    Integer(NumberType),
    Truth,
    /// A structure with this name, whose fields may be known, or a type that the text does not define.
    Record(String),
    /// Nothing says what it is.
    #[default]
    Unknown,
    /// It is none of these, or must not be computed with.
    Other,
}

impl Base {
    pub fn double() -> Base {
        Base::Real(NumberType::named("double"))
    }

    pub fn int() -> Base {
        Base::Integer(NumberType::named("int"))
    }

    pub fn number(&self) -> Option<&NumberType> {
        match self {
            Base::Real(ty) | Base::Integer(ty) => Some(ty),
            _ => None,
        }
    }

    pub fn is_real(&self) -> bool {
        matches!(self, Base::Real(_))
    }

    pub fn is_integer(&self) -> bool {
        matches!(self, Base::Integer(_))
    }

    /// The type in which an operator works on numbers of these two types.
    pub fn common(&self, other: &Base) -> Option<Base> {
        match (self, other) {
            (Base::Real(a), Base::Real(b)) => Some(Base::Real(a.common_real(b))),
            (Base::Real(_), Base::Integer(_)) => Some(self.clone()),
            (Base::Integer(_), Base::Real(_)) => Some(other.clone()),
            (Base::Integer(a), Base::Integer(b)) => Some(Base::Integer(a.common_integer(b))),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Shape {
    #[default]
    Scalar,
    /// An array or a pointer, with the first index of each dimension where that is a known constant.
    Array(Vec<Option<i64>>),
    /// A class such as Eigen's, of which `m(i)`, `m(i, j)` and `m[i]` are elements; behind so many pointers.
    Matrix(usize),
    /// One number or an array of any shape, as a value of NumPy or MATLAB is.
    Elementwise,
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
    /// A double, or an array of doubles.
    pub fn floats() -> Type {
        Type { base: Base::double(), shape: Shape::Elementwise }
    }

    pub fn scalar(&self) -> Option<&Base> {
        if self.shape == Shape::Scalar { Some(&self.base) } else { None }
    }

    /// What a formula computes with, if this type can be an operand in one.
    pub fn operand(&self) -> Option<&Base> {
        let is_operand = matches!(self.shape, Shape::Scalar | Shape::Elementwise) && self.base.number().is_some();
        if is_operand { Some(&self.base) } else { None }
    }

    pub fn is_number(&self) -> bool {
        self.shape == Shape::Scalar && self.base.number().is_some()
    }

    pub fn is_integer(&self) -> bool {
        self.shape == Shape::Scalar && self.base.is_integer()
    }

    /// A pointer to this type, or an array of it.
    pub fn pointer(self) -> Type {
        let shape = match self.shape {
            Shape::Scalar | Shape::Elementwise => Shape::Array(vec![Some(0)]),
            Shape::Array(firsts) => Shape::Array([firsts, vec![Some(0)]].concat()),
            Shape::Matrix(pointers) => Shape::Matrix(pointers + 1),
        };
        Type { shape, ..self }
    }

    /// The type after so many subscripts. `None` if it does not take them.
    pub fn element(&self, count: usize) -> Option<Type> {
        let shape = match &self.shape {
            Shape::Array(firsts) if firsts.len() > count => Shape::Array(firsts[count..].to_vec()),
            Shape::Array(firsts) if firsts.len() == count => Shape::Scalar,
            Shape::Matrix(0) => Shape::Scalar,
            Shape::Matrix(pointers) => Shape::Matrix(pointers - 1),
            Shape::Elementwise => Shape::Elementwise,
            Shape::Array(_) | Shape::Scalar => return None,
        };
        Some(Type { base: self.base.clone(), shape })
    }
}
