/** How a check for contamination shows in results, samples and tables. */
import { markdownTable } from "markdown-table";
import prettyBytes from "pretty-bytes";
import type { ContaminationCounts, ContaminationReport, TaskContamination } from "../decontamination/types.js";
import { cell, printable } from "./table.js";
import type { Sample } from "./types.js";

export type Verdict = Pick<Sample, "contaminated" | "contamination">;

const MOST_SHOWN = 3;
const LONGEST_SHOWN = 100;

export const countsOf = ({ checked, flagged, too_short }: TaskContamination): ContaminationCounts => ({
  checked,
  flagged,
  too_short,
});

/** Returns a function from a document's id to the fields that its samples get. */
export function verdictsIn({ flagged_docs, too_short_docs }: TaskContamination): (id: number) => Verdict {
  const verdicts = new Map<number, Verdict>();
  for (const id of too_short_docs) verdicts.set(id, { contaminated: null });
  for (const { doc_id, ...contamination } of flagged_docs) verdicts.set(doc_id, { contaminated: true, contamination });
  return (id) => verdicts.get(id) ?? { contaminated: false };
}

/** The counts, and for each task the documents that the corpus has most of. */
export function formatReport({ corpus, tasks }: ContaminationReport): string {
  const rows = Object.entries(tasks).map(([name, { checked, flagged, too_short }]) =>
    [name, checked, flagged, checked - flagged, too_short].map((value) => cell(String(value))),
  );
  const examples = Object.entries(tasks).flatMap(([name, { flagged_docs }]) =>
    flagged_docs
      .toSorted((a, b) => b.share - a.share)
      .slice(0, MOST_SHOWN)
      .map(({ doc_id, file, line, words, share }) => {
        const shown = words.length > LONGEST_SHOWN ? `${words.slice(0, LONGEST_SHOWN)}…` : words;
        return printable(
          `${name}, document ${doc_id}, ${Math.floor(100 * share)} % matched: ${file}:${line}: ${shown}`,
        );
      }),
  );
  const fields = corpus.fields.length > 0 ? printable(`, fields: ${corpus.fields.join(", ")}`) : "";
  const isCut = Object.values(tasks).some(({ flagged }) => flagged > MOST_SHOWN);
  return [
    `${corpus.files} ${corpus.files === 1 ? "file" : "files"}, ${prettyBytes(corpus.bytes)}, n = ${corpus.ngram}${fields}`,
    markdownTable([["Task", "Checked", "Flagged", "Clean", "Too short"], ...rows], { align: ["", "r", "r", "r", "r"] }),
    [...examples, ...(isCut ? ["--json and --output_path give every flagged document."] : [])].join("\n"),
  ]
    .filter(Boolean)
    .join("\n\n");
}
