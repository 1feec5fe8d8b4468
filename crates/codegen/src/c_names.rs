//! The names that C, and whatever links with C, cannot use.

use super::names::{Rules, Scope, is_listed};
use super::operator::Library;

pub(super) const RULES: Rules = Rules {
    is_reserved,
    allows_letter: |_| false,
    allows_leading_underscore: false,
    ignores_case: false,
    longest: 255,
};

/// Up to C23, with the words and macros that GCC and the headers in use add.
const KEYWORDS: &str = "alignas alignof asm auto bool break case char const constexpr continue default do double \
    else enum extern false float for goto if inline int long nullptr register restrict return short signed sizeof \
    static static_assert struct switch thread_local true typedef typeof typeof_unqual union unsigned void volatile \
    while defined linux unix i386 mips sparc sun abort errno math_errhandling int32_t int64_t uint32_t uint64_t \
    NULL MAXFLOAT MATH_ERRNO MATH_ERREXCEPT DOMAIN SING OVERFLOW UNDERFLOW TLOSS PLOSS DAGOPT_NOINLINE size_t \
    BIG_ENDIAN LITTLE_ENDIAN PDP_ENDIAN BYTE_ORDER EXIT_FAILURE EXIT_SUCCESS FD_SETSIZE NFDBITS MB_CUR_MAX RAND_MAX \
    WCONTINUED WEXITED WNOHANG WNOWAIT WSTOPPED WUNTRACED";

/// The constants of `math.h`. Each has a macro for every floating type.
const CONSTANTS: &str = "INFINITY NAN SNAN HUGE HUGE_VAL HUGE_VAL_ M_E M_LOG2E M_LOG10E M_LN2 M_LN10 M_PI M_PI_2 M_PI_4 \
    M_1_PI M_2_PI M_2_SQRTPI M_SQRT2 M_SQRT1_2";

/// What `math.h` adds to a name for each floating type.
const TYPE_SUFFIXES: [&str; 8] = ["", "f", "l", "f32", "f64", "f128", "f32x", "f64x"];

/// The words of C++ alone, which may include a header.
const CPP_KEYWORDS: &str = "and and_eq bitand bitor catch char8_t char16_t char32_t class co_await co_return co_yield \
    compl concept const_cast consteval constinit decltype delete dynamic_cast explicit export friend mutable namespace \
    new noexcept not not_eq operator or or_eq private protected public reinterpret_cast requires static_cast template \
    this throw try typeid typename using virtual wchar_t xor xor_eq std";

pub(super) const HEADER_RULES: Rules =
    Rules { is_reserved: |name, scope| is_reserved(name, scope) || is_listed(CPP_KEYWORDS, name), ..RULES };

/// The functions from doubles to a double that `math.h` declares and dagopt does not know, by their arity.
const MATH: [&str; 4] = [
    "",
    "exp10 j0 j1 y0 y1 lgamma logb nearbyint rint round roundeven significand trunc",
    "copysign drem fdim fmax fmin nextafter remainder scalb",
    "fma",
];

/// Other names that the headers declare or that compilers have built in.
const LIBRARY: &str = "main abs labs llabs div ldiv exit malloc calloc realloc free alloca index rindex ffs bcmp bcopy \
    bzero printf fprintf sprintf snprintf scanf fscanf sscanf puts fputs putc fputc putchar fwrite memchr memcmp memcpy \
    memmove memset strcat strchr strcmp strcpy strdup strlen strncat strncmp strncpy strstr strftime fork execl execv \
    gettext isalpha isascii isdigit islower isspace isupper tolower toupper gamma finite frexp ldexp modf nan ilogb \
    lrint llrint lround llround scalbn scalbln remquo nexttoward sincos pow10 jn yn signgam fpclassify isfinite isinf \
    isnan isnormal signbit isgreater isgreaterequal isless islessequal islessgreater isunordered cabs carg cimag conj \
    cproj creal cexp clog cpow csqrt csin ccos ctan casin cacos catan csinh ccosh ctanh \
    canonicalize fromfp fromfpx ufromfp ufromfpx getpayload setpayload setpayloadsig llogb nextdown nextup totalorder \
    totalordermag fmaxmag fminmag iscanonical iseqsig issignaling issubnormal iszero offsetof a64l l64a aligned_alloc \
    at_quick_exit atexit atof atoi atol atoll bsearch canonicalize_file_name clearenv ecvt fcvt gcvt qecvt qfcvt qgcvt \
    fd_mask fd_set getenv getloadavg getpt getsubopt grantpt initstate setstate lldiv mblen mbstowcs mbtowc mkdtemp \
    mktemp on_exit posix_memalign posix_openpt pselect select ptsname putenv qsort quick_exit rand random srand \
    srandom reallocarray realpath rpmatch secure_getenv setenv unsetenv system u_char u_int u_long u_short uint ulong \
    ushort unlockpt valloc wcstombs wctomb drand48 erand48 jrand48 lrand48 mrand48 nrand48 srand48 seed48 lcong48 \
    drand48_data random_data timespec timeval be16toh be32toh be64toh le16toh le32toh le64toh FD_CLR FD_ISSET FD_SET \
    FD_ZERO WEXITSTATUS WIFCONTINUED WIFEXITED WIFSIGNALED WIFSTOPPED WSTOPSIG WTERMSIG";

/// How the names of whole families of such functions begin.
const FAMILIES: &str = "arc4random fmaximum fminimum htobe htole mkostemp mkstemp strfrom strto";

/// Whether a name is one of these for some floating type, in small letters or in capitals.
fn is_of_any_type(name: &str, is_known: impl Fn(&str) -> bool) -> bool {
    let is_suffixed = |suffix: &&str| match name.split_at_checked(name.len().saturating_sub(suffix.len())) {
        Some((stem, own)) => own.eq_ignore_ascii_case(suffix) && is_known(stem),
        None => false,
    };
    TYPE_SUFFIXES.iter().any(is_suffixed)
}

/// C23's operations that round to a narrower type, such as `fadd`.
fn is_narrowing(name: &str) -> bool {
    let operation = |ty: &str| name.strip_prefix(ty).is_some_and(|rest| is_listed("add sub mul div fma sqrt", rest));
    ["f", "d", "f32", "f64", "f32x", "f64x"].into_iter().any(operation)
}

fn is_called(name: &str) -> bool {
    Library::all().any(|function| function.name() == name)
}

fn is_limit(name: &str) -> bool {
    ["INT", "UINT", "SIZE", "PTRDIFF", "SIG_ATOMIC", "WCHAR", "WINT"].iter().any(|kind| name.starts_with(kind))
        && ["_MIN", "_MAX", "_WIDTH", "_C"].iter().any(|limit| name.ends_with(limit))
}

/// Whether `math.h` has this function, for doubles.
pub(super) fn is_in_math_library(name: &str, arity: usize) -> bool {
    MATH.get(arity).is_some_and(|names| is_listed(names, name))
}

fn is_reserved(name: &str, scope: Scope) -> bool {
    let is_declared = |name: &str| {
        is_called(name)
            || is_narrowing(name)
            || is_listed(LIBRARY, name)
            || MATH.iter().any(|names| is_listed(names, name))
    };
    match scope {
        _ if name.ends_with('_') => false,
        _ if is_listed(KEYWORDS, name)
            || is_called(name)
            || name.strip_suffix('f').is_some_and(is_called)
            || is_limit(name)
            || name.starts_with(char::is_uppercase) && is_of_any_type(name, |stem| is_listed(CONSTANTS, stem))
            || name.starts_with("FP_")
            || name.starts_with("dagopt_") =>
        {
            true
        }
        Scope::Local => false,
        Scope::External(arity) if is_in_math_library(name, arity) => false,
        Scope::Global | Scope::External(_) => {
            // The library's reentrant functions end in `_r`.
            name.ends_with("_t")
                || FAMILIES.split(' ').any(|start| name.starts_with(start))
                || is_of_any_type(name.strip_suffix("_r").unwrap_or(name), is_declared)
        }
    }
}
