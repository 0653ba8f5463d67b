import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import type { Locator, Page } from "@playwright/test";
import { expect, test } from "./support/fixtures";

const TRANSPOSE = "A HIP transpose with a bug";
const STORE = "out[target] = tile[x][y];";
const MAIN = 'def kernel():\n    helper("<b>bold</b>")\n    abort()\n';
const HELPER = "def helper(text):\n    return text\n";

const md5 = (text: string): string => createHash("md5").update(text).digest("hex");

const ASSEMBLY = `.amdgcn_target "amdgcn-amd-amdhsa--gfx900"
.file 0 "/src" "main.py" md5 0x${md5(MAIN)}
.file 1 "/src" "helper.py" md5 0x${md5(HELPER)}
.loc 0 2
s_nop 1
.loc 1 2
s_nop 2
.loc 0 3
s_trap 2
`;

function line(page: Page, text: string): Locator {
  return page
    .getByRole("textbox", { name: /^Text of/ })
    .locator(".cm-line")
    .filter({ hasText: text });
}

function fileTab(page: Page, name: string): Locator {
  return page.getByRole("tablist", { name: "Source files" }).getByRole("tab", { name });
}

test("a fault leads to its line of C++, and a link opens there", async ({ wavestep, page, freshProfile }) => {
  await wavestep.openExample(TRANSPOSE);
  await wavestep.run("halted");
  await expect(line(page, STORE)).toHaveAttribute("aria-current", "step");
  await expect(line(page, "int target")).toHaveClass(/has-run/);
  await expect(line(page, "int target").locator("span", { hasText: /^int$/ })).toBeVisible();
  const problems = page.getByRole("tabpanel", { name: "Problems" });
  await expect(problems).toContainText(STORE);
  for (let time = 0; time < 2; time++) {
    await fileTab(page, "Kernel").click();
    await expect(line(page, STORE)).toBeHidden();
    await problems.getByRole("button", { name: "transpose.hip:40" }).first().click();
    await expect(line(page, STORE)).toHaveClass(/selected/);
    await expect(line(page, STORE)).toBeInViewport();
  }
  await expect(await wavestep.tab("Events")).toContainText(STORE);
  await wavestep.expectAccessible();

  await wavestep.button("Share").click();
  await expect(page.getByRole("list", { name: "What the link holds" })).toContainText("embedded source transpose.hip");
  await page.keyboard.press("Escape");
  const other = await freshProfile(await wavestep.share());
  await expect(line(other.page, STORE)).toHaveAttribute("aria-current", "step");
});

test("lines and instructions follow each other, and the tabs follow the wave", async ({ wavestep, page }) => {
  await wavestep.choose({ "k.s": ASSEMBLY, "main.py": MAIN, "helper.py": HELPER });
  await expect(line(page, "helper(")).toHaveAttribute("aria-current", "step");
  for (let time = 0; time < 2; time++) {
    await line(page, "abort").click();
    await expect(wavestep.instruction("s_trap 2")).toHaveAttribute("aria-selected", "true");
    await line(page, "<b>bold</b>").hover();
    await expect(wavestep.instruction("s_nop 1")).toHaveClass(/linked/);
    await wavestep.instruction("s_trap 2").hover();
    await expect(line(page, "abort")).toHaveClass(/hovered/);
    await wavestep.instruction("s_nop 2").click();
    await expect(line(page, "return text")).toHaveClass(/selected/);
    await fileTab(page, "main.py").click();
  }
  await wavestep.step(1, "F11");
  await expect(line(page, "return text")).toHaveAttribute("aria-current", "step");
  await wavestep.step(1, "F11");
  await expect(line(page, "abort")).toHaveAttribute("aria-current", "step");
  await expect(line(page, "helper(")).toHaveClass(/has-run/);
  await expect(line(page, "abort")).not.toHaveClass(/has-run/);
});

test("a dropped file joins the program, is checked, and is kept like other work", async ({ wavestep, page }) => {
  await wavestep.open("k.s", ASSEMBLY);
  await expect(wavestep.editor).toBeVisible();
  await wavestep.run("halted");
  await fileTab(page, "main.py (missing)").click();
  await expect(page.getByText("Drop main.py here")).toBeVisible();

  await wavestep.drop("main.py", "one\ntwo\nthree\n");
  await expect(page.getByText("its checksum differs")).toBeVisible();
  const problems = page.getByRole("tabpanel", { name: "Problems" });
  await expect(problems).toContainText("main.py:3");
  await expect(problems).not.toContainText("three");

  await wavestep.drop("main.py", `\ufeff${MAIN.replaceAll("\n", "\r\n")}`, line(page, "three"));
  await expect(problems).toContainText("abort()");
  await expect(page.getByText("its checksum differs")).toBeHidden();
  await wavestep.undo();
  await expect(line(page, "three")).toBeVisible();
  await wavestep.button("Redo").click();

  await wavestep.stored();
  await wavestep.reload();
  await expect(page).toHaveTitle("k.s – Wavestep");
  await expect(line(page, "abort")).toHaveAttribute("aria-current", "step");
});

test("a line's number sets a breakpoint, and takes it off again", async ({ wavestep, page }) => {
  await wavestep.openExample(TRANSPOSE);
  const number = page
    .getByRole("tabpanel", { name: "transpose.hip" })
    .locator(".cm-gutterElement", { hasText: /^35$/ });
  await number.click();
  await expect(number).toHaveClass(/breakpoint/);
  await wavestep.run("paused");
  await expect(line(page, "in[source]")).toHaveAttribute("aria-current", "step");
  await number.click();
  await expect(number).not.toHaveClass(/breakpoint/);
  await wavestep.run("halted");
});

test("a dropped code object gets a launch with its own names", async ({ wavestep }) => {
  await wavestep.open("transpose.co", readFileSync("static/examples/compiled/transpose.co"));
  await expect(await wavestep.tab("Launch")).toContainText("const float *in");
});
