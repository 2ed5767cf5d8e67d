import { join } from 'node:path';
import type { Checkout } from '../git/checkout.ts';
import { type Status, readStatus } from '../git/status.ts';
import type { Version } from '../git/version.ts';
import { readFileState, statOf } from '../git/work-tree.ts';
import { tick } from '../state/clock.ts';
import { readText, writeWhole } from '../state/files.ts';
import { parseObject } from '../state/json-lines.ts';
import { shortHash } from '../state/short-hash.ts';
import { keep } from './store.ts';

export interface Seen {
  version: Version;
  changedAt: number;
}

export interface Scan extends Status {
  /** When the scan ended. A version stamped too late only looks like one that came back; too early, it would hide its author. */
  at: number;
  seen: Map<string, Seen>;
}

type Cache = Record<string, Seen & { stamp: string }>;
// A file can change again within one step of the file system's clock, and keep its times.
const CLOCK_STEP = 2000;

/** Reads the version of every dirty path, and keeps a snapshot of each. */
export function scan(checkout: Checkout): Scan {
  const status = readStatus(checkout);
  const cacheFile = join(checkout.stateDir, 'cache', `scan-${shortHash(checkout.root)}.json`);
  const cacheText = readText(cacheFile) ?? '{}';
  const cached = new Map(Object.entries(parseObject<Cache>(cacheText) ?? {}));
  const settled: [string, Cache[string]][] = [];
  const seen = new Map<string, Seen>();
  for (const { path } of status.dirty) {
    const stat = statOf(checkout, path);
    const steady = stat?.isFile() && Date.now() - stat.ctimeMs > CLOCK_STEP;
    const stamp = stat && steady && `${stat.ino}-${stat.size}-${stat.ctimeMs}`;
    const known = cached.get(path);
    const state = known && known.stamp === stamp ? known : readFileState(checkout, path, stat);
    keep(checkout, state);
    const { version, changedAt } = state;
    seen.set(path, { version, changedAt });
    if (stamp) settled.push([path, { version, changedAt, stamp }]);
  }
  const newText = JSON.stringify(Object.fromEntries(settled));
  if (newText !== cacheText) writeWhole(cacheFile, newText);
  return { ...status, at: tick(), seen };
}
