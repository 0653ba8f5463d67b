// Tells a paste that edits the present work from one that starts new work.

import type { Text } from "@codemirror/state";

/** See `Pasting` on the Rust side. */
export type Pasting = "usual" | "fills" | "replaces";

/** How much of two texts is compared to tell whether they are versions of one program. */
const SAMPLE = 20_000;

export function isBlank(text: Text): boolean {
  return text.length < SAMPLE && text.toString().trim() === "";
}

/** It is if it is a link, or if most of its first lines are new. */
export function isNewWork(pasted: string, old: Text, pasting: Pasting): boolean {
  const linesOf = (text: string): string[] => text.match(/\S(.*\S)?/g) ?? [];
  if (/^\s*https?:\S*#/.test(pasted.slice(0, SAMPLE))) return true;
  if (isBlank(old)) return pasting !== "fills";
  const [known, lines] = [new Set(linesOf(old.sliceString(0, SAMPLE))), linesOf(pasted.slice(0, SAMPLE))];
  return lines.filter((line) => known.has(line)).length * 2 < lines.length;
}
