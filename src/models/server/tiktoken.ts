import { encodingForModel, getEncoding, type TiktokenModel } from "js-tiktoken";
import { InputError } from "../../errors.js";
import type { SpecialToken } from "../special-tokens.js";
import type { Tokenizer } from "../tokenizer.js";

const END = "<|endoftext|>";

/** The tokenizer of one of OpenAI's models. */
export async function loadTiktoken(
  model: string,
): Promise<Pick<Tokenizer, "encode" | "decode"> & { eos_token: SpecialToken }> {
  try {
    // The library's table has another for this model than OpenAI's own.
    const encoding = model === "davinci-002" ? getEncoding("cl100k_base") : encodingForModel(model as TiktokenModel);
    const encode = (text: string): number[] => encoding.encode(text, "all");
    return { encode, decode: (ids) => encoding.decode([...ids]), eos_token: { text: END, id: encode(END)[0]! } };
  } catch {
    throw new InputError(`tiktoken does not know the model ${model}; pass tokenizer= or tokenizer_backend=None.`);
  }
}
