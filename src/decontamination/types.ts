/** Where the corpus has a document's words. */
export interface Evidence {
  file: string;
  /** The line on which they start, counted from 1; in Parquet, the row. */
  line: number;
  /** The longest run that matches, folded, and cut after 100 words. */
  words: string;
  /** The part of the query's own words that lie in some match, anywhere in the corpus. */
  share: number;
}

/** Of a task's documents. `checked` includes the flagged ones, and not those that are too short. */
export interface ContaminationCounts {
  checked: number;
  flagged: number;
  too_short: number;
}

export interface TaskContamination extends ContaminationCounts {
  flagged_docs: ({ doc_id: number } & Evidence)[];
  too_short_docs: number[];
}

export interface CorpusFacts {
  sources: string[];
  /** Those that were read. */
  fields: string[];
  ngram: number;
  files: number;
  /** As stored, so compressed where the files are. */
  bytes: number;
  /** How many there are, and of how many the findings were in the store already. */
  shards: { total: number; reused: number };
}

export interface ContaminationReport {
  run_id: string;
  corpus: CorpusFacts;
  tasks: Record<string, TaskContamination>;
}
