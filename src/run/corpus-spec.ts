import { z } from "zod";
import { listOf } from "../collections.js";
import type { CorpusSpec } from "../decontamination/corpus.js";
import { InputError } from "../errors.js";
import { textOrList } from "../schemas.js";

const NGRAM = { usual: 13, most: 1000 };

export const corpusOptions = z.object({
  decontamination_corpus: textOrList.optional(),
  decontamination_field: textOrList.optional(),
  decontamination_ngram: z.int().positive().max(NGRAM.most).optional(),
});

export const CORPUS_OPTIONS = Object.keys(corpusOptions.shape);

/** Undefined if no corpus is named. */
export function readCorpusSpec(options: z.output<typeof corpusOptions>, cwd: string): CorpusSpec | undefined {
  const { decontamination_corpus: given, decontamination_field: field, decontamination_ngram: ngram } = options;
  if (given === undefined) {
    if (field === undefined && ngram === undefined) return undefined;
    throw new InputError(
      `--decontamination_${ngram ? "ngram" : "field"} needs a corpus; add --decontamination_corpus.`,
    );
  }
  const sources = listOf(given);
  // An unset variable in a script would else name the whole working folder.
  if (sources.length === 0 || sources.some((source) => /^\s*$|^(?!s3:)\w+:\/\//.test(source)))
    throw new InputError(
      "--decontamination_corpus is not valid; give a file, a folder, a pattern or s3://bucket/prefix.",
    );
  const fields = [...new Set(listOf(field).flatMap((names) => names.split(",").map((name) => name.trim())))];
  if (fields.includes("")) throw new InputError("--decontamination_field is empty; give the name of a field.");
  return { sources, cwd, fields, ngram: ngram ?? NGRAM.usual };
}
