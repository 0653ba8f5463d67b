// The published worker is optimised by another back end than any other test runs, and that has miscompiled a shift.

import { readFileSync, writeFileSync } from "node:fs";
import { wavestepCli } from "./support/cli";
import { expect, test } from "./support/fixtures";

const LANES = 384;
/** Each lane's v8 and v9, and then s8 and s0, where compares and carries go. */
const RESULT_BYTES = 16;
/** They would change EXEC or other registers than their own, or do not run. */
const LEFT_OUT = /cmpx|movrel|interp|ld_scale|swmmac_bf16f32/;
/** Each encoding's first word for the opcode 0 and the destination v8, and how many opcodes it has. */
const ENCODINGS: Record<string, [number, number][]> = {
  gfx950: [[0xd000_0008, 1024]],
  gfx1100: [
    [0xd400_0008, 1024],
    [0xcc00_0008, 128],
  ],
  gfx1250: [
    [0xd400_0008, 1024],
    [0xcc00_0008, 256],
  ],
};

/** Every VOP3 and VOP3P opcode that can take v2, v4 and v6, or v2 and v4, or v2. */
function vectorInstructions(target: string): string[] {
  const sources = [258 | (260 << 9) | (262 << 18), 258 | (260 << 9), 258];
  const words = (ENCODINGS[target] ?? []).flatMap(([first, count]) =>
    Array.from({ length: count }, (_, opcode) => first + opcode * 0x1_0000).flatMap((word) =>
      // Packed instructions are also tried with op_sel_hi, as compilers write them.
      sources.flatMap((second) => [word, second, word + 0x4000, second + 0x1800_0000]),
    ),
  );
  const hex = words.map((word) => `0x${word.toString(16).padStart(8, "0")}`).join(" ");
  const listing = JSON.parse(wavestepCli(["disasm", "-", "--target", target, "--json"], hex));
  const whole = (listing.instructions as { text: string; words: string[]; reading?: string }[]).filter(
    ({ text, words, reading }) => words.length === 2 && !reading && /^v_\w+ [vs]\[?8\b/.test(text),
  );
  return [...new Set(whole.map(({ text }) => text))].filter((text) => !LEFT_OUT.test(text));
}

function program(target: string, instructions: string[]): string {
  const isOld = target === "gfx950";
  const [load, store] = isOld ? ["dwordx2", "dwordx4"] : ["b64", "b128"];
  const loads = [0, 1, 2].map(
    (at) => `global_load_${load} v[${2 * at + 2}:${2 * at + 3}], v1, s[20:21] offset:${8 * at}`,
  );
  const keep = `v_mov_b32 v10, s8
    v_mov_b32 v11, s0
    global_store_${store} v0, v[8:11], s[22:23]
    ${isOld ? "v_add_u32" : "v_add_nc_u32"} v0, ${LANES * RESULT_BYTES}, v0`;
  return `.amdgcn_target "amdgcn-amd-amdhsa--${target}"
    v_mul_u32_u24 v1, 24, v0
    v_mul_u32_u24 v0, ${RESULT_BYTES}, v0
    ${loads.join("\n")}
    ${instructions.map((text) => `${text}\n${keep}`).join("\n")}
    s_endpgm`;
}

/** Whole waves of one kind, since a single NaN sends a row to the exact code: any bits, plain floats, small integers. */
function operands(): Buffer {
  let state = 1;
  const next = (): number => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return (state ^ (state >>> 16)) >>> 0;
  };
  const kinds = [next, () => (next() & 0x81ff_87ff) | 0x3e00_3800, () => next() & 0x003f_003f];
  const values = Uint32Array.from({ length: 6 * LANES }, (_, at) => kinds[Math.floor(at / 6 / 64) % 3]?.() ?? 0);
  return Buffer.from(values.buffer);
}

for (const target of Object.keys(ENCODINGS)) {
  test(`the vector instructions of ${target} give the command line's bits`, async ({ wavestep }) => {
    const [instructions, size] = [vectorInstructions(target), LANES * RESULT_BYTES];
    expect(instructions.length).toBeGreaterThan(400);
    const launch = {
      workgroup: [LANES],
      buffers: [
        { name: "in", type: "u32", file: "in.bin" },
        { name: "out", type: "u8", count: instructions.length * size },
      ],
      registers: { "s[20:21]": { buffer: "in" }, "s[22:23]": { buffer: "out" } },
    };
    const files = {
      "all.s": program(target, instructions),
      "launch.json": JSON.stringify(launch),
      "in.bin": operands(),
    };
    const path = (name: string): string => test.info().outputPath(name);
    for (const [name, contents] of Object.entries(files)) writeFileSync(path(name), contents);
    wavestepCli(["run", path("all.s"), "--launch", path("launch.json"), "--out", path("native")]);
    const native = readFileSync(path("native/out.bin"));

    await wavestep.choose(files);
    await expect(wavestep.page).toHaveTitle(/all\.s/);
    await wavestep.run();
    await wavestep.memory("out", 0);
    const inPage = await wavestep.download(() => wavestep.button("Download").click());
    const result = (all: Buffer, at: number): Buffer => all.subarray(at * size, (at + 1) * size);
    expect(instructions.filter((_, at) => !result(inPage, at).equals(result(native, at)))).toEqual([]);
  });
}
