import type { Checkout } from './checkout.ts';
import { isUnder } from './paths.ts';
import { fieldsOf, git, literal, tryGit } from './run.ts';
import { ABSENT, type Difference, type Version, idOf, versionOf } from './version.ts';

export interface DirtyPath extends Difference {
  untracked: boolean;
  unmerged: boolean;
}

export interface Status {
  /** HEAD's commit id, or '' before the first commit. */
  head: string;
  dirty: DirtyPath[];
}

const STATUS = [
  '--no-optional-locks',
  'status',
  '--porcelain=v2',
  '-z',
  '--branch',
  '--no-ahead-behind',
  '--untracked-files=all',
  '--no-renames',
  '--ignore-submodules=dirty',
];
// Git tries each pathspec on each file, so past this many a full status is quicker.
const MAX_PATHSPECS = 100;

/** The dirty paths, or those at or below `places`. It never takes the index lock. */
export function readStatus(checkout: Checkout, places?: readonly string[]): Status {
  const narrow = places && places.length <= MAX_PATHSPECS && !places.includes('');
  const status = parseStatus(git(checkout, [...STATUS, '--', ...(narrow ? places.map(literal) : [])]));
  if (!places) return status;
  return {
    ...status,
    dirty: status.dirty.filter(({ path }) => places.some((place) => isUnder(path, place))),
  };
}

function parseStatus(output: string): Status {
  let head = '';
  const dirty = new Map<string, DirtyPath>();
  for (const line of fieldsOf(output)) {
    const words = line.split(' ');
    const at = (index: number): string => words[index] ?? '';
    if (at(1) === 'branch.oid' && at(0) === '#') head = at(2) === '(initial)' ? '' : at(2);
    if (at(0) === '1') {
      const path = words.slice(8).join(' ');
      const versions = { head: versionOf(at(3), at(6)), staged: versionOf(at(4), at(7)) };
      dirty.set(path, { path, ...versions, untracked: false, unmerged: false });
    } else if (at(0) === 'u') {
      const path = words.slice(10).join(' ');
      const ours = versionOf(at(4), at(8));
      dirty.set(path, { path, head: ours, staged: ours, untracked: false, unmerged: true });
    } else if (at(0) === '?') {
      // A nested repository is listed as a folder. A path can be both deleted in the index and untracked.
      const path = line.slice(2).replace(/\/$/, '');
      dirty.set(path, {
        path,
        head: ABSENT,
        staged: ABSENT,
        unmerged: false,
        ...dirty.get(path),
        untracked: true,
      });
    }
  }
  return { head, dirty: [...dirty.values()] };
}

/** Whether the ignore rules match this path, tracked or not. */
export function matchesIgnoreRule(checkout: Checkout, path: string): boolean {
  return tryGit(checkout, ['check-ignore', '-q', '--no-index', '--', `./${path}`]).ok;
}

/** The file's time when git last found or made it equal to this version, or 0 if the index has another. */
export function lastSeenAsIndexed(checkout: Checkout, path: string, version: Version): number {
  const entry = git(checkout, ['ls-files', '--stage', '--debug', '--', literal(path)]);
  const [, id, seconds, nanoseconds] = /^\d+ (\w+) [^]*\n {2}mtime: (\d+):(\d+)/.exec(entry) ?? [];
  return id === idOf(version) ? Number(seconds) * 1000 + Number(nanoseconds) / 1e6 : 0;
}
