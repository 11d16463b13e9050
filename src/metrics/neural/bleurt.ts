import { readFile } from "node:fs/promises";
import { InputError } from "../../errors.js";
import { EncoderSession, type Head } from "../../models/onnx/encoder-session.js";
import { Tokenizer } from "../../models/tokenizer.js";
import type { MetricModel } from "./metric-model.js";
import type { PairScorer } from "./pair-scorer.js";

const LONGEST_WORD = 200;
const MARKS = 3;

/** BLEURT's own uncased WordPiece. Unlike the usual one, it has no special tokens in text and allows longer words. */
async function loadWordPiece(path: string): Promise<Tokenizer> {
  const text = await readFile(path, "utf8");
  const vocab = path.endsWith(".txt")
    ? Object.fromEntries(text.split(/\r?\n/).map((token, id) => [token, id]))
    : JSON.parse(text).model.vocab;
  return new Tokenizer({
    added_tokens: [],
    normalizer: { type: "BertNormalizer", clean_text: true, handle_chinese_chars: true, lowercase: true },
    pre_tokenizer: { type: "BertPreTokenizer" },
    model: {
      type: "WordPiece",
      vocab,
      unk_token: "[UNK]",
      continuing_subword_prefix: "##",
      max_input_chars_per_word: LONGEST_WORD,
    },
    post_processor: null,
    decoder: null,
  });
}

/** The regression output for every token; only that of `[CLS]` is read. */
const regression: Head = (layers, hidden) => {
  if (layers.weights.get("classifier.weight").shape[0] !== 1)
    throw new InputError("BLEURT needs a model with one output.");
  return layers.linear("classifier", layers.graph.op("Tanh", [layers.linear("pooler.dense", hidden)]));
};

/** BLEURT: a BERT's raw regression output on `[CLS] reference [SEP] prediction [SEP]`. */
export async function loadBleurt({ encoder, weights, tokenizer: path }: MetricModel): Promise<PairScorer> {
  const tokenizer = await loadWordPiece(path);
  const [open, separator] = [tokenizer.id("[CLS]"), tokenizer.id("[SEP]")];
  if (open === undefined || separator === undefined)
    throw new InputError("BLEURT needs a vocabulary with [CLS] and [SEP].");
  const room = encoder.maxLength - MARKS;

  return {
    session: await EncoderSession.open(encoder, weights, regression),
    encode({ reference, prediction }) {
      // Lowered as a whole first, so that a final sigma comes out as in Python.
      const [first, second] = [reference, prediction].map((text) => tokenizer.encode(text.toLowerCase(), false)) as [
        number[],
        number[],
      ];
      while (first.length + second.length > room) (first.length > second.length ? first : second).pop();
      return [{ ids: [open, ...first, separator, ...second, separator], secondFrom: first.length + 2 }];
    },
    read: (output, _, start) => output[start]!,
  };
}
