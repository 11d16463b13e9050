// A server that answers as vLLM does, with a real model behind it.
import { json } from "node:stream/consumers";
import { Completion } from "../../src/models/completion.js";
import { resolveGeneration } from "../../src/models/generation-settings.js";
import { openNetwork } from "../../src/models/onnx/onnx-model.js";
import { Tokenizer } from "../../src/models/tokenizer.js";
import { serve } from "./hub-server.js";

/** Set `fault` on the result to answer a request in its place; it returns true if it did. */
export async function serveApi(model) {
  const network = await openNetwork(model, model.placement, {});
  const tokenizer = await Tokenizer.load(model.tokenizer);

  async function echo(ids) {
    const scores = await Promise.all(
      ids.slice(1).map((_, at) => network.score({ ids: ids.slice(0, at + 2), scored: 1 })),
    );
    const tops = scores.map(({ logprob, greedy }) => (greedy ? { own: logprob } : { own: logprob, best: logprob / 2 }));
    const logprobs = {
      token_logprobs: [null, ...scores.map(({ logprob }) => logprob), -1],
      top_logprobs: [null, ...tops, { new: -1 }],
    };
    return { text: "", logprobs, finish_reason: "length" };
  }
  async function complete(ids, { max_tokens, max_completion_tokens, temperature, stop, seed, suppress_tokens }) {
    const kwargs = { max_gen_toks: max_tokens ?? max_completion_tokens, temperature, until: stop, suppress_tokens };
    const completion = new Completion(ids, resolveGeneration(kwargs, model, "request"), tokenizer, seed);
    await network.generate(completion);
    return { text: completion.text(), finish_reason: completion.ending === "limit" ? "length" : "stop" };
  }

  const api = { requests: [], fault: undefined, open: 0, mostOpen: 0 };
  const server = await serve(async (request, response) => {
    const body = await json(request);
    api.requests.push({ body, headers: request.headers, at: Date.now() });
    api.mostOpen = Math.max(api.mostOpen, ++api.open);
    response.on("close", () => api.open--);
    if (api.fault?.(body, response)) return;
    const given = body.messages?.map(({ content }) => content).join("") ?? body.prompt;
    const ids = Array.isArray(given) ? given : tokenizer.encode(given, false);
    const { text, ...rest } = await (body.echo ? echo(ids) : complete(ids, body));
    const choice = {
      index: 0,
      ...rest,
      ...(body.messages ? { message: { role: "assistant", content: text } } : { text }),
    };
    response.end(JSON.stringify({ choices: [choice], usage: { prompt_tokens: ids.length } }));
  });
  return Object.assign(api, server);
}
