// Runs at each of a peer's hooks. While its files are as it left them, it starts no git.
import type { Board } from '../board/board.ts';
import { pathToType } from '../git/paths.ts';
import { readStatus } from '../git/status.ts';
import { ABSENT, modeOf } from '../git/version.ts';
import { readFileState, statOf } from '../git/work-tree.ts';
import { programName } from '../guard/refusal.ts';
import { contentOf } from '../snapshots/store.ts';
import { shortHash } from '../state/short-hash.ts';
import { listed, shellWord } from '../text/printable.ts';
import { readMemo, updateMemo } from './memo.ts';
import { leavesAlone } from './survival.ts';
import { vanishedAmong } from './vanished.ts';
import { type Work, worksIn } from './works.ts';

const PATHS_SHOWN = 10;

/** Says, once, which of the caller's changes are gone without its doing. `ended` is its call that just did. */
export function lossNotice(board: Board, cwd: string, ended?: string): string | undefined {
  const { checkout, me } = board;
  // What its own calls do is not on record until they end.
  const open = board.calls.filter((call) => call.peer === me.name && call.id !== ended);
  if (
    !me.peer?.live ||
    open.some((call) => call.kind === 'shell' && call.background === undefined && !call.lingering)
  )
    return undefined;
  const editing = new Set(
    open.flatMap((call) => (call.kind === 'edit' || call.lingering ? Object.keys(call.seen) : [])),
  );
  const changed = ownWorks(board).flatMap((work) => {
    const stat = statOf(checkout, work.path);
    if (stat ? stat.mtimeMs === work.changedAt : work.version === ABSENT) return [];
    const key = shortHash(`${work.path}\0${work.version}\0${work.at}`);
    return { work, told: key, looked: `${key}-${stat?.mtimeMs}` };
  });
  const checked = new Set(changed.length > 0 ? readMemo(board).checked : []);
  const fresh = changed.filter(
    ({ work, told, looked }) => !editing.has(work.path) && !checked.has(told) && !checked.has(looked),
  );
  if (fresh.length === 0) return undefined;

  const vanished = vanishedAmong(
    checkout,
    fresh.map(({ work }) => work).filter((work) => !isEditedAround(board, work)),
  );
  const lost = new Set(me.watched ? vanished : notEditedOn(board, vanished));
  updateMemo(board, {
    checked: changed.map(({ work, told, looked }) => (lost.has(work) || checked.has(told) ? told : looked)),
  });
  if (lost.size === 0) return undefined;
  const typed = (path: string): string => shellWord(pathToType(checkout, cwd, path));
  const paths = [...new Set([...lost].map(({ path }) => typed(path)))].sort();
  const rescue = `${programName(checkout)} rescue --peer ${shellWord(me.name)} ${paths.length > PATHS_SHOWN ? typed('') : paths.join(' ')}`;
  return [
    `majordomus: your uncommitted changes to ${listed(paths, PATHS_SHOWN)} were discarded, stashed or overwritten.`,
    'They are kept. To bring them back (add --diff to look first, or --merge to keep later changes too):',
    `    ${rescue}`,
  ].join('\n');
}

function ownWorks({ checkout, me, peers }: Board): Work[] {
  const own = me.peer?.sightings.filter((seen) => seen.checkout === checkout.root) ?? [];
  const paths = new Set(own.map(({ path }) => path));
  const released = new Map(own.filter(({ t }) => t === 'released').map(({ path, at }) => [path, at]));
  const entries = peers.flatMap(({ name, sightings }) =>
    sightings
      .filter((seen) => seen.checkout === checkout.root && paths.has(seen.path))
      .map((seen) => ({ ...seen, peer: name })),
  );
  const works = worksIn(entries).filter(
    ({ peer, t, undone, path, at }) =>
      peer === me.name && t !== 'long' && !undone && at > (released.get(path) ?? 0),
  );
  // An earlier version of a path was looked for before the peer went on with it.
  return [...new Map(works.toSorted((a, b) => a.at - b.at).map((work) => [work.path, work])).values()];
}

/** The usual case in a shared file, which needs no look into git. */
function isEditedAround({ checkout, me }: Board, { path, version }: Work): boolean {
  const start = me.peer?.sightings.find(
    (seen) => seen.path === path && seen.checkout === checkout.root,
  )?.before;
  const disk = readFileState(checkout, path);
  if (!start || !disk.content || modeOf(start.version) !== modeOf(version)) return false;
  const [from, to] = [start.version, version].map((each) => contentOf(checkout, path, each));
  return from !== undefined && to !== undefined && leavesAlone(from, to, disk.content);
}

/** Nobody sees an unwatched peer's own edits, so a file that is merely different now says nothing. */
function notEditedOn({ checkout, peers }: Board, works: Work[]): Work[] {
  if (works.length === 0) return [];
  const dirty = new Set(readStatus(checkout).dirty.map(({ path }) => path));
  const replaced = new Set(
    peers.flatMap(({ sightings }) => sightings.map(({ path, before }) => `${before?.version} ${path}`)),
  );
  return works.filter(({ path, version }) => !dirty.has(path) || replaced.has(`${version} ${path}`));
}
