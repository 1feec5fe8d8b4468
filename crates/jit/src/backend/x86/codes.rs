//! The encodings of the operations.

use iced_x86::Code;

/// One operation for AVX-512 and for AVX2, each on doubles and on floats.
#[derive(Clone, Copy)]
pub struct Codes {
    pub wide: [Code; 2],
    pub narrow: [Code; 2],
}

macro_rules! codes {
    ($wide_double:ident $wide_single:ident $narrow_double:ident $narrow_single:ident) => {
        Codes { wide: [Code::$wide_double, Code::$wide_single], narrow: [Code::$narrow_double, Code::$narrow_single] }
    };
    ($wide:ident $narrow:ident) => {
        codes!($wide $wide $narrow $narrow)
    };
}

pub const ADD: Codes = codes!(
    EVEX_Vaddpd_zmm_k1z_zmm_zmmm512b64_er EVEX_Vaddps_zmm_k1z_zmm_zmmm512b32_er
    VEX_Vaddpd_ymm_ymm_ymmm256 VEX_Vaddps_ymm_ymm_ymmm256
);
pub const SUB: Codes = codes!(
    EVEX_Vsubpd_zmm_k1z_zmm_zmmm512b64_er EVEX_Vsubps_zmm_k1z_zmm_zmmm512b32_er
    VEX_Vsubpd_ymm_ymm_ymmm256 VEX_Vsubps_ymm_ymm_ymmm256
);
pub const MUL: Codes = codes!(
    EVEX_Vmulpd_zmm_k1z_zmm_zmmm512b64_er EVEX_Vmulps_zmm_k1z_zmm_zmmm512b32_er
    VEX_Vmulpd_ymm_ymm_ymmm256 VEX_Vmulps_ymm_ymm_ymmm256
);
pub const DIV: Codes = codes!(
    EVEX_Vdivpd_zmm_k1z_zmm_zmmm512b64_er EVEX_Vdivps_zmm_k1z_zmm_zmmm512b32_er
    VEX_Vdivpd_ymm_ymm_ymmm256 VEX_Vdivps_ymm_ymm_ymmm256
);
pub const MIN: Codes = codes!(
    EVEX_Vminpd_zmm_k1z_zmm_zmmm512b64_sae EVEX_Vminps_zmm_k1z_zmm_zmmm512b32_sae
    VEX_Vminpd_ymm_ymm_ymmm256 VEX_Vminps_ymm_ymm_ymmm256
);
pub const MAX: Codes = codes!(
    EVEX_Vmaxpd_zmm_k1z_zmm_zmmm512b64_sae EVEX_Vmaxps_zmm_k1z_zmm_zmmm512b32_sae
    VEX_Vmaxpd_ymm_ymm_ymmm256 VEX_Vmaxps_ymm_ymm_ymmm256
);
pub const SQRT: Codes = codes!(
    EVEX_Vsqrtpd_zmm_k1z_zmmm512b64_er EVEX_Vsqrtps_zmm_k1z_zmmm512b32_er
    VEX_Vsqrtpd_ymm_ymmm256 VEX_Vsqrtps_ymm_ymmm256
);
pub const ROUND: Codes = codes!(
    EVEX_Vrndscalepd_zmm_k1z_zmmm512b64_imm8_sae EVEX_Vrndscaleps_zmm_k1z_zmmm512b32_imm8_sae
    VEX_Vroundpd_ymm_ymmm256_imm8 VEX_Vroundps_ymm_ymmm256_imm8
);
pub const COMPARE: Codes = codes!(
    EVEX_Vcmppd_kr_k1_zmm_zmmm512b64_imm8_sae EVEX_Vcmpps_kr_k1_zmm_zmmm512b32_imm8_sae
    VEX_Vcmppd_ymm_ymm_ymmm256_imm8 VEX_Vcmpps_ymm_ymm_ymmm256_imm8
);
pub const BLEND: Codes = codes!(
    EVEX_Vblendmpd_zmm_k1z_zmm_zmmm512b64 EVEX_Vblendmps_zmm_k1z_zmm_zmmm512b32
    VEX_Vblendvpd_ymm_ymm_ymmm256_ymm VEX_Vblendvps_ymm_ymm_ymmm256_ymm
);
pub const AND: Codes = codes!(EVEX_Vpandq_zmm_k1z_zmm_zmmm512b64 VEX_Vpand_ymm_ymm_ymmm256);
pub const OR: Codes = codes!(EVEX_Vporq_zmm_k1z_zmm_zmmm512b64 VEX_Vpor_ymm_ymm_ymmm256);
pub const XOR: Codes = codes!(EVEX_Vpxorq_zmm_k1z_zmm_zmmm512b64 VEX_Vpxor_ymm_ymm_ymmm256);
pub const ADD_WORDS: Codes = codes!(EVEX_Vpaddq_zmm_k1z_zmm_zmmm512b64 VEX_Vpaddq_ymm_ymm_ymmm256);
pub const SUB_WORDS: Codes = codes!(EVEX_Vpsubq_zmm_k1z_zmm_zmmm512b64 VEX_Vpsubq_ymm_ymm_ymmm256);
pub const SHIFT_LEFT: Codes = codes!(EVEX_Vpsllq_zmm_k1z_zmmm512b64_imm8 VEX_Vpsllq_ymm_ymm_imm8);
pub const SHIFT_RIGHT: Codes = codes!(EVEX_Vpsrlq_zmm_k1z_zmmm512b64_imm8 VEX_Vpsrlq_ymm_ymm_imm8);
pub const LOAD: Codes = codes!(EVEX_Vmovups_zmm_k1z_zmmm512 VEX_Vmovups_ymm_ymmm256);
pub const LOAD_CONSTANT: Codes = codes!(EVEX_Vbroadcastsd_zmm_k1z_xmmm64 VEX_Vmovups_ymm_ymmm256);
pub const STORE: Codes = codes!(EVEX_Vmovups_zmmm512_k1z_zmm VEX_Vmovups_ymmm256_ymm);
pub const WIDEN: Codes = codes!(EVEX_Vcvtps2pd_zmm_k1z_ymmm256b32_sae VEX_Vcvtps2pd_ymm_xmmm128);
pub const NARROW: Codes = codes!(EVEX_Vcvtpd2ps_ymm_k1z_zmmm512b64_er VEX_Vcvtpd2ps_xmm_ymmm256);
pub const EXTRACT_HALF: Codes = codes!(EVEX_Vextractf64x4_ymmm256_k1z_zmm_imm8 VEX_Vextractf128_xmmm128_ymm_imm8);
pub const INSERT_HALF: Codes = codes!(EVEX_Vinsertf64x4_zmm_k1z_zmm_ymmm256_imm8 VEX_Vinsertf128_ymm_ymm_xmmm128_imm8);
pub const TEST_MASK: Codes = codes!(VEX_Kortestw_kr_kr VEX_Vtestpd_ymm_ymmm256);

/// The digits say which operands are multiplied and which is added: 132 is `first*third + second`.
pub struct MulAdd {
    pub form_132: Codes,
    pub form_213: Codes,
    pub form_231: Codes,
}

pub const MUL_ADD: MulAdd = MulAdd {
    form_132: codes!(
        EVEX_Vfmadd132pd_zmm_k1z_zmm_zmmm512b64_er EVEX_Vfmadd132ps_zmm_k1z_zmm_zmmm512b32_er
        VEX_Vfmadd132pd_ymm_ymm_ymmm256 VEX_Vfmadd132ps_ymm_ymm_ymmm256
    ),
    form_213: codes!(
        EVEX_Vfmadd213pd_zmm_k1z_zmm_zmmm512b64_er EVEX_Vfmadd213ps_zmm_k1z_zmm_zmmm512b32_er
        VEX_Vfmadd213pd_ymm_ymm_ymmm256 VEX_Vfmadd213ps_ymm_ymm_ymmm256
    ),
    form_231: codes!(
        EVEX_Vfmadd231pd_zmm_k1z_zmm_zmmm512b64_er EVEX_Vfmadd231ps_zmm_k1z_zmm_zmmm512b32_er
        VEX_Vfmadd231pd_ymm_ymm_ymmm256 VEX_Vfmadd231ps_ymm_ymm_ymmm256
    ),
};

pub const MUL_SUB: MulAdd = MulAdd {
    form_132: codes!(
        EVEX_Vfmsub132pd_zmm_k1z_zmm_zmmm512b64_er EVEX_Vfmsub132ps_zmm_k1z_zmm_zmmm512b32_er
        VEX_Vfmsub132pd_ymm_ymm_ymmm256 VEX_Vfmsub132ps_ymm_ymm_ymmm256
    ),
    form_213: codes!(
        EVEX_Vfmsub213pd_zmm_k1z_zmm_zmmm512b64_er EVEX_Vfmsub213ps_zmm_k1z_zmm_zmmm512b32_er
        VEX_Vfmsub213pd_ymm_ymm_ymmm256 VEX_Vfmsub213ps_ymm_ymm_ymmm256
    ),
    form_231: codes!(
        EVEX_Vfmsub231pd_zmm_k1z_zmm_zmmm512b64_er EVEX_Vfmsub231ps_zmm_k1z_zmm_zmmm512b32_er
        VEX_Vfmsub231pd_ymm_ymm_ymmm256 VEX_Vfmsub231ps_ymm_ymm_ymmm256
    ),
};

pub const NEGATED_MUL_ADD: MulAdd = MulAdd {
    form_132: codes!(
        EVEX_Vfnmadd132pd_zmm_k1z_zmm_zmmm512b64_er EVEX_Vfnmadd132ps_zmm_k1z_zmm_zmmm512b32_er
        VEX_Vfnmadd132pd_ymm_ymm_ymmm256 VEX_Vfnmadd132ps_ymm_ymm_ymmm256
    ),
    form_213: codes!(
        EVEX_Vfnmadd213pd_zmm_k1z_zmm_zmmm512b64_er EVEX_Vfnmadd213ps_zmm_k1z_zmm_zmmm512b32_er
        VEX_Vfnmadd213pd_ymm_ymm_ymmm256 VEX_Vfnmadd213ps_ymm_ymm_ymmm256
    ),
    form_231: codes!(
        EVEX_Vfnmadd231pd_zmm_k1z_zmm_zmmm512b64_er EVEX_Vfnmadd231ps_zmm_k1z_zmm_zmmm512b32_er
        VEX_Vfnmadd231pd_ymm_ymm_ymmm256 VEX_Vfnmadd231ps_ymm_ymm_ymmm256
    ),
};

pub const NEGATED_MUL_SUB: MulAdd = MulAdd {
    form_132: codes!(
        EVEX_Vfnmsub132pd_zmm_k1z_zmm_zmmm512b64_er EVEX_Vfnmsub132ps_zmm_k1z_zmm_zmmm512b32_er
        VEX_Vfnmsub132pd_ymm_ymm_ymmm256 VEX_Vfnmsub132ps_ymm_ymm_ymmm256
    ),
    form_213: codes!(
        EVEX_Vfnmsub213pd_zmm_k1z_zmm_zmmm512b64_er EVEX_Vfnmsub213ps_zmm_k1z_zmm_zmmm512b32_er
        VEX_Vfnmsub213pd_ymm_ymm_ymmm256 VEX_Vfnmsub213ps_ymm_ymm_ymmm256
    ),
    form_231: codes!(
        EVEX_Vfnmsub231pd_zmm_k1z_zmm_zmmm512b64_er EVEX_Vfnmsub231ps_zmm_k1z_zmm_zmmm512b32_er
        VEX_Vfnmsub231pd_ymm_ymm_ymmm256 VEX_Vfnmsub231ps_ymm_ymm_ymmm256
    ),
};
