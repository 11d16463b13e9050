import { join } from "node:path";
import { launch, succeeded } from "../support/command.js";
import { describeShared, folderWith, SHARED } from "../support/files.js";
import { against } from "../support/goldens.js";

const SMOLLM2 = "pretrained=HuggingFaceTB/SmolLM2-135M-Instruct,dtype=float32";
const GPT2 = "pretrained=openai-community/gpt2,dtype=float32";
const PYTHIA = "pretrained=EleutherAI/pythia-70m,dtype=float32";
const FLAN = "pretrained=google/flan-t5-small,dtype=float32";

describeShared("lm-eval itself, on documents and flags that no golden has", () => {
  test.each([
    `${SMOLLM2} --tasks fda,mediqa_qa2019,gsm8k,lambada_openai --samples {"fda":[100,101,1065],"mediqa_qa2019":[20,77,149],"gsm8k":[700],"lambada_openai":[1000,5000]}`,
    `${SMOLLM2} --tasks winogrande,mmlu_medical_genetics,mediqa_qa2019 --limit 3 --num_fewshot 1 --apply_chat_template --fewshot_as_multiturn false --gen_kwargs max_gen_toks=40`,
    `${GPT2} --tasks piqa,winogrande,hellaswag,sciq,pubmedqa,medqa_4options,ai2_arc --num_fewshot 2 --limit 3 --seed 7`,
    `${PYTHIA},max_length=128 --tasks wikitext,pubmedqa,gsm8k,fda --limit 4 --gen_kwargs max_gen_toks=32,repetition_penalty=1.3,no_repeat_ngram_size=3`,
    `${FLAN} --tasks arc_easy,lambada_openai,wikitext,gsm8k,fda --samples {"arc_easy":[0,1,2,3,4,5],"lambada_openai":[0,1,2,3],"wikitext":[1],"gsm8k":[0,1,2],"fda":[0,1,2]}`,
  ])(
    "%s",
    async (command) => {
      const args = ["--model", "hf", "--model_args", ...command.split(" ")];
      const reference = folderWith();
      await succeeded(
        launch("bash", [
          join(SHARED, "peer/lm-eval"),
          ...args,
          "--device",
          "cpu",
          "--log_samples",
          "--output_path",
          reference,
        ]).ended,
      );
      expect(await against(reference, args)).toBe("match");
    },
    1_200_000,
  );
});
