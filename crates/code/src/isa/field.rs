//! The names of the bit fields in instruction words.

macro_rules! fields {
    ($($(#[$doc:meta])* $variant:ident $name:literal,)*) => {
        /// A bit field of an encoding. A modifier's field has the modifier's name.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Field { $($(#[$doc])* $variant,)* }

        impl Field {
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            pub fn by_name(name: &str) -> Option<Self> {
                match name { $($name => Some(Self::$variant),)* _ => None }
            }
        }
    };
}

fields! {
    Op "op",
    // Operands.
    Vdst "vdst", Sdst "sdst", Src0 "src0", Src1 "src1", Src2 "src2", Src3 "src3", Simm16 "simm16", Literal "literal",
    Scale0 "scale0", Scale1 "scale1", Attr "attr", Target "target",
    Vaddr "vaddr", Vdata "vdata", Vdata1 "vdata1", Saddr "saddr", Sbase "sbase", Sdata "sdata", Srsrc "srsrc",
    Ssamp "ssamp", Soffset "soffset", OffsetSgpr "offset_sgpr",
    // Vector ALU.
    Clamp "clamp",
    /// 1 to 3: times 2, times 4, halved.
    Omod "omod",
    /// Bit i is for source i. In VOP3, bit 3 is for the destination.
    OpSel "op_sel",
    OpSelHi "op_sel_hi", NegLo "neg_lo", NegHi "neg_hi", ByteSel "byte_sel", Bitop3 "bitop3", ScaleSel "scale_sel",
    // Matrices.
    Cbsz "cbsz", Abid "abid",
    /// Also the `neg:[a,b,c]` of f64 MFMA from gfx942 on.
    Blgp "blgp",
    IndexKey "index_key", MatrixAFmt "matrix_a_fmt", MatrixBFmt "matrix_b_fmt",
    MatrixAScale "matrix_a_scale", MatrixBScale "matrix_b_scale",
    MatrixAScaleFmt "matrix_a_scale_fmt", MatrixBScaleFmt "matrix_b_scale_fmt",
    MatrixAReuse "matrix_a_reuse", MatrixBReuse "matrix_b_reuse",
    // DPP and SDWA.
    DppCtrl "dpp_ctrl", RowMask "row_mask", BankMask "bank_mask", BoundCtrl "bound_ctrl",
    /// 0 or 1, in DPP8 too.
    Fi "fi",
    Dpp8 "dpp8", DstSel "dst_sel", DstUnused "dst_unused", Src0Sel "src0_sel", Src1Sel "src1_sel",
    // Memory.
    Offset "offset", Offset0 "offset0", Offset1 "offset1", Gds "gds", Lds "lds", Offen "offen", Idxen "idxen",
    Addr64 "addr64", Tfe "tfe",
    /// Before gfx10, the data format in bits 3:0 and the number format in bits 6:4.
    Format "format",
    Glc "glc", Slc "slc", Dlc "dlc", Scc "scc", Sc0 "sc0", Sc1 "sc1", Nt "nt", Nv "nv", Th "th", Scope "scope",
    ScaleOffset "scale_offset",
    // Images, interpolation and export.
    Dmask "dmask", Dim "dim", Unorm "unorm", R128 "r128", A16 "a16", Lwe "lwe", Da "da", D16 "d16", High "high",
    WaitExp "wait_exp", WaitVdst "wait_vdst", WaitVaVdst "wait_va_vdst", WaitVmVsrc "wait_vm_vsrc",
    Done "done", Compr "compr", Vm "vm", RowEn "row_en",
}
