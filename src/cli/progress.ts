import cliProgress, { type SingleBar } from "cli-progress";
import { printable } from "../results/table.js";
import type { RunEvent } from "../run/events.js";

type Progress = Extract<RunEvent, { type: "progress" }>;

const MEGABYTE = 1e6;
/** A download smaller than this is over before a bar would be read. */
const SMALLEST_DOWNLOAD = 10 * MEGABYTE;
const PLAIN_LINE_MS = 5000;

/** Shows a run's events on stderr: one bar at a time on a terminal, plain lines elsewhere. */
export class ProgressDisplay {
  private shown: { label: string; bar: SingleBar } | undefined;

  show(event: RunEvent): void {
    if (event.type === "progress") this.advance(event);
    else if (event.type === "phase") this.line(event.name);
    else if (event.type === "note") this.line(`Note: ${event.text}`);
    else this.line(`${event.resumed ? "Resuming run" : "Run"} ${event.runId}${event.url && `: ${event.url}`}`);
  }

  close(): void {
    this.shown?.bar.stop();
    this.shown = undefined;
  }

  private line(text: string): void {
    this.close();
    console.error(printable(text));
  }

  private advance({ label, done, underWay = 0, total, unit }: Progress): void {
    const isDownload = unit === "bytes";
    // Downloads run beside each other and beside inference; one gets the bar only while nothing else has it.
    if (isDownload && (total < SMALLEST_DOWNLOAD || (this.shown && this.shown.label !== label))) return;
    const scale = (count: number): number => (isDownload ? Math.floor(count / MEGABYTE) : count);
    if (this.shown?.label !== label) {
      this.close();
      this.shown = { label, bar: createBar(printable(label), isDownload ? "MB" : unit, scale(done)) };
      this.shown.bar.start(scale(total), scale(done));
    }
    this.shown.bar.update(scale(done), { underWay });
    if (done >= total) this.close();
  }
}

function createBar(label: string, unit: string, initial: number): SingleBar {
  const { isTTY } = process.stderr;
  return new cliProgress.SingleBar({
    barsize: 24,
    noTTYOutput: true,
    notTTYSchedule: PLAIN_LINE_MS,
    // Off a terminal this only saves a blank line.
    clearOnComplete: !isTTY,
    // Otherwise it switches the terminal's line wrapping off, and a killed command would leave it so.
    linewrap: true,
    format(options, { progress, value, total, startTime }, { underWay = 0 }) {
      const reached = Math.min(total, value + underWay);
      // Answers come in bursts, so the rate since the start predicts better than the library's recent one.
      const left = ((Date.now() - startTime) / 1000 / (reached - initial)) * (total - reached);
      const eta = reached > initial ? cliProgress.Format.TimeFormat(Math.ceil(left), options, 1) : "unknown";
      const bar = isTTY ? ` [${cliProgress.Format.BarFormat(progress, options)}]` : "";
      return `  ${label}${bar} ${value}/${total} ${unit}, ETA ${eta}`;
    },
  });
}
