import { join } from 'node:path';
import { type Sighting, isSound } from '../board/peers/records.ts';
import type { Checkout } from '../git/checkout.ts';
import { tick } from '../state/clock.ts';
import { listFolder, readText } from '../state/files.ts';
import { appendLines, parseLines } from '../state/json-lines.ts';
import type { Seen } from './scan.ts';

/** A peer's sighting, or a version that was `found` just before something that could destroy it. */
export type Logged = Omit<Sighting, 't'> & { t: Sighting['t'] | 'found'; peer: string | null };

function folderOf(checkout: Checkout): string {
  return join(checkout.stateDir, 'snapshots', 'log');
}

/** There is one file a day. */
export function logName(time: number): string {
  return `${new Date(time).toISOString().slice(0, 10)}.jsonl`;
}

function append(checkout: Checkout, entries: readonly Logged[]): void {
  appendLines(
    join(folderOf(checkout), logName(Date.now())),
    entries.map((entry) => ({ v: 1, ...entry })),
  );
}

/** Notes which versions a peer was seen with. It outlasts the peer's own journal. */
export function logSightings(checkout: Checkout, peer: string, sightings: readonly Sighting[]): void {
  append(
    checkout,
    sightings.map((sighting) => ({ peer, ...sighting })),
  );
}

export function logFound(checkout: Checkout, head: string, files: ReadonlyMap<string, Seen>): void {
  const found = { peer: null, t: 'found', checkout: checkout.root, head, at: tick() } as const;
  append(
    checkout,
    [...files].map(([path, { version, changedAt }]) => ({ ...found, path, version, changedAt })),
  );
}

/** A damaged line costs only itself. */
export function readLog(checkout: Checkout): Logged[] {
  const folder = folderOf(checkout);
  const isWhole = (entry: Logged): boolean =>
    isSound({ ...entry, t: 'edit' }) && Number.isFinite(entry.changedAt);
  return listFolder(folder).flatMap(
    (name) => parseLines(readText(join(folder, name)) ?? '', isWhole).records,
  );
}
