import { readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Board } from '../board/board.ts';
import { idOf } from '../git/version.ts';
import { ifPresent, listFolder, writeWhole } from '../state/files.ts';
import { DAY, HOUR } from '../text/duration.ts';
import { logName } from './log.ts';

const MEGABYTE = 1024 * 1024;
const MAX_AGE = 14 * DAY;
const MAX_CONTENTS_SIZE = 500 * MEGABYTE;
const MAX_LOG_SIZE = 50 * MEGABYTE;

/** Applies the limits of age and size, at most once an hour. */
export function pruneSnapshots({ checkout, peers }: Board): void {
  const folder = join(checkout.stateDir, 'snapshots');
  const marker = join(folder, 'pruned');
  const timeOf = (file: string): number | undefined => statSync(file, { throwIfNoEntry: false })?.mtimeMs;
  if (Date.now() - (timeOf(marker) ?? 0) < HOUR || timeOf(folder) === undefined) return;
  try {
    writeWhole(marker, '');
  } catch {
    // On a full disk, making room matters most. A read-only one fails below only if there is something to remove.
  }

  const sightings = peers.filter((peer) => peer.live).flatMap((peer) => peer.sightings);
  const held = new Set(
    sightings.flatMap(({ version, before }) => [version, before?.version ?? version]).map(idOf),
  );
  pruneFolder(join(folder, 'log'), MAX_LOG_SIZE, new Set(sightings.map(({ at }) => logName(at))));
  if (!pruneFolder(join(folder, 'contents'), MAX_CONTENTS_SIZE, held)) return;
  // A scan keeps no file again that it remembers.
  const caches = join(checkout.stateDir, 'cache');
  for (const name of listFolder(caches))
    if (name.startsWith('scan-')) rmSync(join(caches, name), { force: true });
}

/** Removes the oldest files first. Those `inUse` have no age limit, and are the last to make room. True if any went. */
function pruneFolder(folder: string, maxSize: number, inUse: ReadonlySet<string>): boolean {
  const files = (ifPresent(() => readdirSync(folder)) ?? []).flatMap((name) => {
    const stat = statSync(join(folder, name), { throwIfNoEntry: false });
    return stat ? { name, size: stat.size, time: stat.mtimeMs, used: inUse.has(name) } : [];
  });
  files.sort((a, b) => Number(b.used) - Number(a.used) || b.time - a.time);
  let total = 0;
  const surplus = files.filter(
    ({ size, time, used }) => (total += size) > maxSize || (!used && Date.now() - time > MAX_AGE),
  );
  for (const { name } of surplus) rmSync(join(folder, name), { force: true });
  return surplus.length > 0;
}
