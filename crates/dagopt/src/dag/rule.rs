//! The names of the rules of algebra, which explanations show.

use crate::Language;

macro_rules! rules {
    ($($variant:ident $english:literal $chinese:literal $example:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Rule { $($variant),* }

        impl Rule {
            const ALL: &[Rule] = &[$(Rule::$variant),*];

            pub fn describe(self, language: Language) -> String {
                let (english, chinese, example) = match self { $(Rule::$variant => ($english, $chinese, $example)),* };
                if language == Language::Chinese { format!("{chinese}：{example}") } else { format!("{english}: {example}") }
            }
        }
    };
}

rules! {
    Identity "identity element" "单位元" "x + 0 ==> x, x * 1 ==> x";
    Absorb "absorbing element" "零元" "x * 0 ==> 0";
    SameOperands "equal operands" "相同的运算对象" "x - x ==> 0, x & x ==> x";
    Sign "signs" "符号化简" "x - -y ==> x + y";
    Strength "strength reduction" "强度削弱" "2 * x ==> x + x";
    Commute "commutativity" "交换律" "b + a ==> a + b";
    Power "addition chain" "乘方的加法链" "x ** 4 ==> (x * x) * (x * x)";
    Root "shared root" "公共根式" "x ** 1.5 ==> x * sqrt(x)";
    Bitwise "bitwise laws" "位运算律" "a & b | a & c ==> a & (b | c)";
    KnownBits "known bits" "已知的二进制位" "(x << 4) & 15 ==> 0";
    Choice "choices" "条件选择的化简" "c ? a + x : a + y ==> a + (c ? x : y)";
    Reassociate "reassociation" "结合律" "a + b + a + b ==> (a + b) + (a + b)";
    LikeTerms "like terms" "合并同类项" "a + 2 * a ==> 3 * a";
    Factor "factoring" "提取公因式" "a * b + a * c ==> a * (b + c)";
    SharedPair "shared pair" "公共部分和与部分积" "a + b + c, a + c ==> (a + c) + b, a + c";
    Horner "Horner's rule" "秦九韶算法" "a * x * x + b * x ==> (a * x + b) * x";
    Dependence "linear dependence" "线性相关" "b + c + d ==> (a + b + c) - a + d";
    Regroup "regrouping" "重新组合" "a * b, a * (b + 1) ==> a * b, a * b + a";
    Product "recovered product" "还原乘积" "a * a - b * b ==> (a + b) * (a - b)";
}

/// A set of rules.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Rules(u32);

impl Rules {
    pub fn add(&mut self, rule: Rule) {
        self.0 |= 1 << rule as u32;
    }

    /// Whether a value may have been written as a difference of values that hold more than it does.
    pub fn may_cancel(self) -> bool {
        self.iter().any(|rule| matches!(rule, Rule::Dependence | Rule::Regroup | Rule::Product))
    }

    pub fn extend(&mut self, other: Rules) {
        self.0 |= other.0;
    }

    pub fn iter(self) -> impl Iterator<Item = Rule> {
        Rule::ALL.iter().copied().filter(move |&rule| self.0 & 1 << rule as u32 != 0)
    }
}
