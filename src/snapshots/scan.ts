import { join } from 'node:path';
import type { Checkout } from '../git/checkout.ts';
import { type Status, readStatus } from '../git/status.ts';
import type { Version } from '../git/version.ts';
import { type FileState, readFileState, statOf } from '../git/work-tree.ts';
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

function cacheFileOf(checkout: Checkout): string {
  return join(checkout.stateDir, 'cache', `scan-${shortHash(checkout.root)}.json`);
}

/** Reads files' versions, but for those that the last scan saw and that have not been touched since. */
export function versionReader(
  checkout: Checkout,
  cacheText = readText(cacheFileOf(checkout)),
): (path: string) => FileState & { stamp?: string } {
  const cached = new Map(Object.entries(parseObject<Cache>(cacheText) ?? {}));
  return (path) => {
    const stat = statOf(checkout, path);
    if (!stat?.isFile() || Date.now() - stat.ctimeMs < CLOCK_STEP) return readFileState(checkout, path, stat);
    const stamp = `${stat.ino}-${stat.size}-${stat.ctimeMs}`;
    const known = cached.get(path);
    return known?.stamp === stamp ? known : { ...readFileState(checkout, path, stat), stamp };
  };
}

/** Reads the version of every dirty path, and keeps a snapshot of each. */
export function scan(checkout: Checkout): Scan {
  const status = readStatus(checkout);
  const cacheText = readText(cacheFileOf(checkout)) ?? '{}';
  const read = versionReader(checkout, cacheText);
  const steady: [string, Cache[string]][] = [];
  const seen = new Map<string, Seen>();
  for (const { path } of status.dirty) {
    const state = read(path);
    keep(checkout, state);
    const { version, changedAt, stamp } = state;
    seen.set(path, { version, changedAt });
    if (stamp) steady.push([path, { version, changedAt, stamp }]);
  }
  const newText = JSON.stringify(Object.fromEntries(steady));
  if (newText !== cacheText) writeWhole(cacheFileOf(checkout), newText);
  return { ...status, at: tick(), seen };
}
