import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { launch, succeeded } from "../support/command.js";
import { describeShared, folderWith, ROOT, SHARED } from "../support/files.js";
import { against } from "../support/goldens.js";

const SMOLLM2 = "pretrained=HuggingFaceTB/SmolLM2-135M-Instruct,dtype=float32";
const GPT2 = "pretrained=openai-community/gpt2,dtype=float32";
const PYTHIA = "pretrained=EleutherAI/pythia-70m,dtype=float32";
const FLAN = "pretrained=google/flan-t5-small,dtype=float32";

const peer = (args, env) => succeeded(launch("bash", [join(SHARED, "peer/lm-eval"), ...args], { env }).ended);

async function expectMatch(command, env) {
  const args = ["--model", "hf", "--model_args", ...command.split(" ")];
  const reference = folderWith();
  await peer([...args, "--device", "cpu", "--log_samples", "--output_path", reference], env);
  expect(await against(reference, args)).toBe("match");
}

describeShared("lm-eval itself, on documents and flags that no golden has", () => {
  test.each([
    `${SMOLLM2} --tasks fda,mediqa_qa2019,gsm8k,lambada_openai --samples {"fda":[100,101,1065],"mediqa_qa2019":[20,77,149],"gsm8k":[700],"lambada_openai":[1000,5000]}`,
    `${SMOLLM2} --tasks winogrande,mmlu_medical_genetics,mediqa_qa2019 --limit 3 --num_fewshot 1 --apply_chat_template --fewshot_as_multiturn false --gen_kwargs max_gen_toks=40`,
    `${GPT2} --tasks piqa,winogrande,hellaswag,sciq,pubmedqa,medqa_4options,ai2_arc --num_fewshot 2 --limit 3 --seed 7`,
    `${PYTHIA},max_length=128 --tasks wikitext,pubmedqa,gsm8k,fda --limit 4 --gen_kwargs max_gen_toks=32,repetition_penalty=1.3,no_repeat_ngram_size=3`,
  ])("%s", (command) => expectMatch(command), 1_200_000);

  // Under transformers 5, lm-eval overwrites this model's output layer with its embeddings.
  test("flan-t5-small, on each output type, under transformers 4", async () => {
    const venv = join(ROOT, "node_modules/.cache/lm-eval-transformers-4");
    await peer(["--help"], { PEER_VENV: venv });
    execFileSync(join(venv, "bin/uv"), [
      "pip",
      "install",
      "-q",
      "--python",
      join(venv, "bin/python"),
      "lm_eval[hf]",
      "transformers<5",
    ]);
    const samples = { arc_easy: [0, 1, 2, 3, 4, 5], lambada_openai: [0, 1, 2, 3], wikitext: [1], gsm8k: [1], fda: [0] };
    await expectMatch(`${FLAN} --tasks ${Object.keys(samples)} --samples ${JSON.stringify(samples)}`, {
      PEER_VENV: venv,
    });
  }, 1_200_000);
});
