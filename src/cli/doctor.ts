import { printable } from "../results/table.js";
import type { SiteOptions } from "../run/options.js";
import { doctor as examine } from "../runtime/doctor.js";
import { type Json, printJson, watched } from "./output.js";

export async function doctor({ json, ...flags }: SiteOptions & Json): Promise<void> {
  const findings = await watched((watch) => examine({ ...flags, ...watch }));
  if (json) return printJson(findings);
  for (const { part, ok, detail } of findings)
    console.log(`${`${part}:`.padEnd(10)}${ok ? "" : "not usable: "}${printable(detail)}`);
}
