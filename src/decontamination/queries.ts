import { range } from "../collections.js";
import { type Doc, type Table, withFloats } from "../datasets/table.js";
import { blaming } from "../errors.js";
import { str } from "../python/values.js";
import { compileParts, type Subject } from "../tasks/fields.js";
import { Hook } from "../tasks/hooks.js";
import { choiceAt } from "../tasks/prompt.js";
import type { Task } from "../tasks/task.js";
import type { Query } from "./phrases.js";
import { queryOf, sharedRuns, type WeighedWords, weigh } from "./template-wording.js";

/** Wording counts as being in every query if it is in this many, spread over the whole split. */
const SAMPLE = 1000;
/** How many different queries must share wording. Where no hook can have added it, a few may just share a passage. */
const FEWEST_SHARING = { hooked: 2, plain: 10 };

/** Returns a function that gives a document's query. `split` is the whole split, so that `--limit` changes no query. */
export function queryMaker(task: Task, split: Table, note: Subject["note"]): (doc: Doc, id: number) => Query {
  const { config, fields } = task;
  const fallback = config.output_type === "loglikelihood_rolling" ? "doc_to_target" : "doc_to_text";
  const key = config.doc_to_decontamination_query === undefined ? fallback : "doc_to_decontamination_query";
  const partsOf = blaming(key, () => compileParts(key, config[key]!));

  const wordsOf = (doc: Doc, id: number): WeighedWords =>
    blaming(`document ${id}: ${key}`, () => {
      const subject = { doc, typed: withFloats(doc, split.floats), note };
      const index = key === "doc_to_text" && fields.choices ? fields.text(subject) : undefined;
      if (typeof index !== "number") return weigh(partsOf(subject));
      // The choices are the contexts, so the text is the right one with its ending.
      const text = `${choiceAt(fields.choices!(subject), index)} ${str(fields.target(subject))}`;
      return weigh([{ text, isLiteral: false }]);
    });

  function* sample(): Iterable<string[]> {
    const count = Math.min(SAMPLE, split.docs.length);
    for (const id of range(count).map((at) => Math.floor((at * split.docs.length) / count))) {
      const { words } = wordsOf(split.docs[id]!, id);
      if (words.length > 0) yield words;
    }
  }
  const isHooked = config[key] instanceof Hook || config.process_docs !== undefined;
  const shared = sharedRuns(sample(), FEWEST_SHARING[isHooked ? "hooked" : "plain"]);
  return (doc, id) => queryOf(wordsOf(doc, id), shared);
}
