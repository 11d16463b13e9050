import { Hub } from "../../src/hub/hub.js";
import { hubSettings } from "../../src/hub/settings.js";
import type { CheckpointSources } from "../../src/models/checkpoint.js";
import { FolderStore } from "../../src/store/folder.js";

/** What fetching a model takes: the real Hub and its usual cache. */
export async function hubSources(scratch: string): Promise<CheckpointSources> {
  return { hub: new Hub(await hubSettings()), store: new FolderStore(scratch), cwd: scratch };
}
