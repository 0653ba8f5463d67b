// What earlier versions left in browsers' storage. The fixtures are never regenerated: every release must open them.

import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import type { Page } from "@playwright/test";
import { expect, test } from "./support/fixtures";
import { Wavestep } from "./support/wavestep";

interface Stored {
  localStorage: object;
  /** The objects of each store. Bytes stand as `{ blob }`, `{ bytes }` or `{ buffer }`, in base64. */
  stores: Record<string, object[]>;
  /** The store whose keys are not in its values. */
  pieces?: [IDBValidKey, unknown][];
}

async function plant(page: Page, address: string, version: number, stored: Stored): Promise<void> {
  const blank = `${address}blank`;
  await page.route(blank, (route) =>
    route.fulfill({ contentType: "text/html", body: "<link rel=icon href=icon.svg>" }),
  );
  await page.goto(blank);
  const fill = async ([version, json]: readonly [number, string]): Promise<void> => {
    const bytes = (base64: string) => Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0));
    const stored: Stored = JSON.parse(json, (_, it) => {
      if (it?.blob !== undefined) return new Blob([bytes(it.blob)]);
      if (it?.buffer !== undefined) return bytes(it.buffer).buffer;
      return it?.bytes !== undefined ? bytes(it.bytes) : it;
    });
    Object.assign(localStorage, stored.localStorage);
    const opening = indexedDB.open("wavestep", version);
    opening.onupgradeneeded = () => {
      for (const [name, objects] of Object.entries(stored.stores)) {
        const store = opening.result.createObjectStore(name, { keyPath: "id" });
        for (const object of objects) store.put(object);
      }
      const pieces = stored.pieces && opening.result.createObjectStore("pieces");
      for (const [key, piece] of stored.pieces ?? []) pieces?.put(piece, key);
    };
    await new Promise((resolve) => opening.addEventListener("success", resolve));
    opening.result.close();
  };
  await page.evaluate(fill, [version, JSON.stringify(stored)] as const);
}

test("the storage of version 1 opens, with its step, edit, breakpoint and layout", async ({ page, site }) => {
  const { localStorage, records } = JSON.parse(readFileSync("e2e/fixtures/storage-v1.json", "utf8"));
  const work = records.map((record: { file: string }) => ({ ...record, file: { blob: record.file } }));
  await plant(page, site.address, 1, { localStorage, stores: { work } });

  const wavestep = await Wavestep.visit(page, site.address);
  await expect(page).toHaveTitle("newer.s – Wavestep");
  await expect(wavestep.stepNumber).toHaveValue("2");
  await expect(wavestep.register("v1", 0)).toHaveText("22");
  await expect(wavestep.register("v1", 1)).toHaveText("777");
  await expect(wavestep.instruction("s_endpgm")).toHaveClass(/breakpoint/);
  await expect(page.getByRole("separator", { name: "Width of the source" })).toHaveAttribute("aria-valuenow", "41");
  await wavestep.pick("Open", "Recent work");
  await wavestep.button(/^older\.s/).click();
  await expect(wavestep.editor).toContainText("v_mov_b32 v1, 11");
  // It is now written in the present version, over its old record.
  await wavestep.retype("Source text", "s_nop 3");
  await wavestep.stored();
  await wavestep.reload();
  await expect(wavestep.editor).toHaveText("s_nop 3");
});

test("the storage of version 2 opens, with its amendment, its journal and all that was set aside", async ({
  page,
  site,
}) => {
  await plant(page, site.address, 2, JSON.parse(String(gunzipSync(readFileSync("e2e/fixtures/storage-v2.json.gz")))));

  const wavestep = await Wavestep.visit(page, site.address);
  await expect(wavestep.editor).toContainText("; unanswered");
  await expect(wavestep.stepNumber).toHaveValue("1");

  await (await wavestep.recentWork()).getByRole("button", { name: /^kernels\.s/ }).click();
  await expect(await wavestep.tab("Breakpoints")).toContainText("Gone with its instruction: breakpoint at s_nop 5");
  await wavestep.tab("Traps");
  await wavestep.button("Handler").click();
  await expect(wavestep.select("Trap handler")).toContainText("Your own: mine.s");
  await wavestep.pick("Kernel", "first");
  await wavestep.tab("Registers");
  await expect(wavestep.stepNumber).toHaveValue("1");
  await expect(wavestep.register("v1", 1)).toHaveText(String(0x777));
  await wavestep.tab("Launch");
  await expect(wavestep.field("Grid x")).toHaveValue("192");
});

test("the storage of version 3 opens, with the files of its records and of its journal", async ({ page, site }) => {
  await plant(page, site.address, 3, JSON.parse(String(gunzipSync(readFileSync("e2e/fixtures/storage-v3.json.gz")))));

  const wavestep = await Wavestep.visit(page, site.address);
  await expect(wavestep.editor).toContainText("; unanswered");
  await expect(wavestep.stepNumber).toHaveValue("1");
  await (await wavestep.recentWork()).getByRole("button", { name: /^older\.s/ }).click();
  await expect(wavestep.editor).toContainText("v_mov_b32 v1, 11");
  await expect(wavestep.stepNumber).toHaveValue("2");
});
