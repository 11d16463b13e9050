/** The commands that fill and free the disk. */
import { markdownTable } from "markdown-table";
import prettyBytes from "pretty-bytes";
import { cell } from "../results/table.js";
import { type CleanOptions, clean as cleanStore } from "../runtime/clean.js";
import { prefetch } from "../runtime/prefetch.js";
import { type Json, printJson, watched } from "./output.js";
import { type RunFlags, withDefaults } from "./run.js";

export async function fetch(flags: RunFlags): Promise<void> {
  const all = await watched((watch) => prefetch({ ...withDefaults(flags), ...watch }));
  if (flags.json) return printJson(all);
  const rows = all.map(({ kind, name, commit }) => [kind, name, commit ?? ""].map(cell));
  console.log(markdownTable([["Kind", "Name", "Commit"], ...rows]));
}

export async function clean({ json, ...flags }: CleanOptions & Json): Promise<void> {
  const all = await watched((watch) => cleanStore({ ...flags, ...watch }));
  if (json) return printJson(all);
  const head = ["Part", "Size", "Over 1 day", "Over 7 days", "Over 30 days", flags.dry_run ? "To free" : "Freed"];
  const rows = all.map(({ part, bytes, older, freed }) => [
    part,
    ...[bytes, ...Object.values(older), freed].map((count) => prettyBytes(count)),
  ]);
  console.log(markdownTable([head, ...rows], { align: ["", "r", "r", "r", "r", "r"] }));
  if (flags.older_than === undefined) console.error("To free some of it, add --older_than with an age such as 30d.");
}
