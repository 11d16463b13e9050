import { join } from "node:path";
import { fetchLocalModel } from "../../src/models/local-model.js";
import { launch, succeeded } from "../support/command.js";
import { describeShared, folderWith, SHARED } from "../support/files.js";
import { against } from "../support/goldens.js";
import { startLlamaServer } from "../support/llama-server.js";
import { sources } from "../support/models.js";

const SMOLLM2 = "HuggingFaceTB/SmolLM2-135M-Instruct";

describeShared("lm-eval on the same llama-server", () => {
  let server;
  beforeAll(async () => {
    process.env.OPENAI_API_KEY = "key-for-the-peer";
    const model = await fetchLocalModel({ pretrained: SMOLLM2, chatTemplate: "default" }, await sources());
    server = await startLlamaServer(model, process.env.OPENAI_API_KEY);
  });
  afterAll(() => server?.close());

  test.each([
    ["local-completions", "completions,tokenizer_backend=huggingface", []],
    ["local-chat-completions", "chat/completions", ["--apply_chat_template"]],
  ])("gives the same samples through %s", async (model, rest, flags) => {
    const work = "--tasks gsm8k --limit 2 --num_fewshot 1 --gen_kwargs max_gen_toks=12,cache_prompt=false".split(" ");
    const args = [
      "--model",
      model,
      "--model_args",
      `model=${SMOLLM2},base_url=${server.url}/v1/${rest}`,
      ...work,
      ...flags,
    ];
    const reference = folderWith();
    await succeeded(
      launch("bash", [join(SHARED, "peer/lm-eval"), ...args, "--log_samples", "--output_path", reference]).ended,
    );
    expect(await against(reference, args)).toBe("match");
  });
});
