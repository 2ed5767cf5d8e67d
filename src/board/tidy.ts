// Done in passing, so that there is never anything to clean up.
import { rmSync } from 'node:fs';
import { versionsIn } from '../git/objects.ts';
import type { Status } from '../git/status.ts';
import { readFileState } from '../git/work-tree.ts';
import { discardMail } from '../mail/mail.ts';
import { DAY } from '../text/duration.ts';
import type { Board } from './board.ts';
import { dropCall } from './holds/calls.ts';
import { siblingsAmong } from './holds/elsewhere.ts';
import { survey } from './holds/survey.ts';
import { personName } from './peers/identity.ts';
import { journalFile, readJournal } from './peers/journal.ts';
import { remember } from './peers/membership.ts';
import type { Peer } from './peers/peer.ts';
import type { Sighting } from './peers/records.ts';

// How long work that vanished, as into a stash, is still the holder's if it comes back.
const MEMORY_OF_VANISHED = 3 * DAY;

/**
 * Forgets the caller's sightings of paths that have been committed, and gives those of work that vanished instead.
 * `status` is of the whole checkout, and began at `since`.
 */
export function settleOwn(board: Board, { head, dirty }: Status, since: number): Sighting[] {
  const { checkout } = board;
  const peer = board.me.peer;
  if (!peer) return [];
  const stillDirty = new Set(dirty.map(({ path }) => path));
  const here = peer.sightings.filter((seen) => seen.checkout === checkout.root && !stillDirty.has(seen.path));
  const latest = [...new Map(here.map((seen) => [seen.path, seen])).values()].filter(({ at }) => at < since);
  const settled = new Set(
    latest.filter((seen) => seen.clean && since - seen.at > MEMORY_OF_VANISHED).map(({ path }) => path),
  );
  const gone = latest
    .filter((seen) => !seen.clean)
    .map((seen) => ({ seen, now: readFileState(checkout, seen.path) }));
  for (const { seen, now } of gone) if (now.version === seen.version) settled.add(seen.path);

  // What a formatter or a merge changed on its way into a commit has been committed all the same.
  const doubtful = gone
    .map(({ seen }) => seen)
    .filter((seen) => !settled.has(seen.path) && seen.head !== head);
  const committed = versionsIn(
    checkout,
    head,
    doubtful.map(({ path }) => path),
  );
  for (const commit of new Set(doubtful.map((seen) => seen.head))) {
    const paths = doubtful.filter((seen) => seen.head === commit).map(({ path }) => path);
    const then = versionsIn(checkout, commit, paths);
    for (const path of paths) if (then.get(path) !== committed.get(path)) settled.add(path);
  }

  const vanished = gone.filter(({ seen }) => !settled.has(seen.path));
  const clean = vanished.map(({ seen: { path }, now: { version, changedAt } }): Sighting => {
    return { t: 'short', checkout: checkout.root, path, head, at: since, version, changedAt, clean: true };
  });
  const forget = { t: 'settled' as const, checkout: checkout.root, paths: [...settled], at: since };
  remember(board, settled.size > 0 ? [forget, ...clean] : clean);
  peer.sightings = [
    ...peer.sightings.filter((seen) => seen.checkout !== checkout.root || !settled.has(seen.path)),
    ...clean,
  ];
  return vanished.map(({ seen }) => seen);
}

/** Removes the dead peers that have left nothing uncommitted. */
export function pruneDead(board: Board): void {
  const dead = board.peers.filter((peer) => !peer.live && peer !== board.me.peer && !mustStay(board, peer));
  if (dead.length === 0) return;
  const calls = board.calls.filter((call) => dead.some(({ name }) => name === call.peer));
  const sightings = dead.flatMap((peer) => peer.sightings);
  const roots = [...sightings, ...calls].map(({ checkout }) => checkout);
  const checkouts = [
    ...(roots.includes(board.checkout.root) ? [board.checkout] : []),
    ...siblingsAmong(board, roots),
  ];
  const leavers = new Set(
    checkouts.flatMap((checkout) => {
      const seen = new Set(
        sightings.filter((each) => each.checkout === checkout.root).map(({ path }) => path),
      );
      const places = calls.some((call) => call.checkout === checkout.root) ? undefined : [...seen];
      // A released path would otherwise look like somebody's new change.
      const released = (path: string): string[] =>
        dead
          .filter((peer) => peer.sightings.some((each) => each.t === 'released' && each.path === path))
          .map(({ name }) => name);
      return survey(board, checkout, places).paths.flatMap(({ path, leftBy }) => [
        ...leftBy,
        ...released(path),
      ]);
    }),
  );
  for (const peer of dead) {
    const file = journalFile(board.checkout, peer.name);
    const cameBack = readJournal(file)?.touchedAt !== peer.activeAt;
    if (leavers.has(peer.name) || cameBack) continue;
    for (const call of calls) if (call.peer === peer.name) dropCall(board.checkout, call);
    rmSync(file, { force: true });
    if (peer.kind !== 'person') discardMail(board.checkout, peer.name);
    board.peers = board.peers.filter((other) => other !== peer);
  }
}

/** A damaged entry may be a live peer's, and the person's leaving ends the lease of their recent changes. */
function mustStay(board: Board, peer: Peer): boolean {
  const idle = Date.now() - peer.activeAt;
  if (peer.journalLength === Infinity) return idle < DAY;
  return peer.name === personName() && peer.leftAt !== null && idle < board.config.ttl;
}
