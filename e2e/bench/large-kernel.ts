import { bare } from "../support/kernels";

/** Ten instructions at a time, with a label, a load, its wait and a branch: all that the listing draws marks for. */
export function largeKernel(instructions: number): string {
  const block = (_: unknown, at: number): string => {
    const [a, b, c] = [0, 1, 2].map((offset) => `v${2 + ((3 * at + offset) % 240)}`);
    return `block${at}:
      v_lshlrev_b32 v1, 2, v0
      ds_read_b32 ${a}, v1
      v_mov_b32 ${b}, ${0x10000 + at}                ; as long as a compiler's or a generator's lines are
      s_cmp_eq_u32 s2, -1
      s_waitcnt lgkmcnt(0)
      s_cbranch_scc1 block${at + 1}
      v_add3_u32 ${c}, ${a}, ${b}, v0
      v_mul_lo_u32 ${c}, ${c}, ${b}
      v_xor_b32 ${c}, ${c}, ${a}
      ds_write_b32 v1, ${c}`;
  };
  return bare(Array.from({ length: instructions / 10 }, block).join("\n"), `block${instructions / 10}:`, "s_endpgm");
}
