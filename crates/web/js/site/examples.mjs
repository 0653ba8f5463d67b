// Gathers static/examples/, which its README describes, into the site's examples.json.

import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";

const FOLDER = "static/examples";

/** @param {string} file */
const read = (file) => readFileSync(join(FOLDER, file), "utf8");

/**
 * @param {object} launch
 * @returns {string} JSON with each innermost list or object on one line.
 */
function launchText(launch) {
  return JSON.stringify(launch, null, 2).replace(/[[{][^[\]{}]*[\]}]/g, (innermost) =>
    innermost.replace(/\n\s*/g, " "),
  );
}

/**
 * An example is assembly under a comment that holds its title and settings as JSON.
 * @param {string} file
 * @returns {{name: string}}
 */
function readExample(file) {
  const parts = /^\/\*([\s\S]*?)\*\/\s*\n([\s\S]*)$/.exec(read(file));
  try {
    const settings = JSON.parse(parts?.[1] ?? "");
    const launch = settings.launch && launchText(settings.launch);
    return { ...settings, name: basename(file, ".s"), launch, source: parts?.[2] };
  } catch (cause) {
    throw new Error(`${FOLDER}/${file} must start with a /* comment */ that holds JSON`, { cause });
  }
}

/**
 * A compiled example is a code object and a launch file of one name. The page fetches the code object when it is picked.
 * @param {string} site
 * @param {{name: string}} entry
 * @returns {{name: string, launch: string, file: string}}
 */
function addCompiledExample(site, entry) {
  const file = `example-${entry.name}.co`;
  copyFileSync(join(FOLDER, `compiled/${entry.name}.co`), join(site, file));
  return { ...entry, launch: read(`compiled/${entry.name}.json`), file };
}

/** @param {string} site */
export function writeExamples(site) {
  /** @type {{name: string}[]} */
  const compiled = JSON.parse(read("compiled/menu.json"));
  const inAssembly = readdirSync(FOLDER).filter((file) => file.endsWith(".s"));
  const all = [...inAssembly.map(readExample), ...compiled.map((entry) => addCompiledExample(site, entry))];
  /** @type {[string, string[]][]} */
  const groups = Object.entries(JSON.parse(read("groups.json")));
  const names = all.map(({ name }) => name).sort();
  const listed = groups.flatMap(([, members]) => members);
  if (String(listed.sort()) !== String(names) || new Set(names).size < names.length) {
    throw new Error(`${FOLDER}/groups.json must list each of these once: ${names.join(", ")}`);
  }
  const menu = groups.flatMap(([group, members]) =>
    members.map((name) => ({ ...all.find((example) => example.name === name), group })),
  );
  writeFileSync(join(site, "examples.json"), JSON.stringify(menu));
}
