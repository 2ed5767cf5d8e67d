import type { Checkout } from '../git/checkout.ts';
import { committedSince } from '../git/committed-since.ts';
import { versionsIn } from '../git/objects.ts';
import { readStatus } from '../git/status.ts';
import { ABSENT, type Version, modeOf } from '../git/version.ts';
import { readFileState } from '../git/work-tree.ts';
import { contentOf } from '../snapshots/store.ts';
import { SECOND } from '../text/duration.ts';
import { survives } from './survival.ts';
import type { Work } from './works.ts';

/** A change that was committed is in one of the next few commits of its path. */
const COMMITS_TO_READ = 5;

/** The works that can be found neither in their file, nor in the index, nor in a commit. */
export function vanishedAmong(checkout: Checkout, works: readonly Work[]): Work[] {
  const changed = works.filter(({ path, version }) => readFileState(checkout, path).version !== version);
  if (changed.length === 0) return [];
  const paths = [...new Set(changed.map(({ path }) => path))];
  const { head, dirty } = readStatus(checkout, paths);
  const staged = new Map(dirty.map((entry) => [entry.path, entry.staged]));
  const commits = committedSince(
    checkout,
    changed.reduce((time, work) => Math.min(time, work.changedAt), Infinity) - SECOND,
  );
  const trees = new Map<string, Map<string, Version>>();
  const versionAt = (commit: string, path: string): Version => {
    const asked = (): string[] =>
      changed.filter((work) => commit === head || work.head === commit).map((work) => work.path);
    const tree = trees.get(commit) ?? versionsIn(checkout, commit, asked());
    trees.set(commit, tree);
    return tree.get(path) ?? ABSENT;
  };

  return changed.filter(({ path, version, previous, changedAt, head: headThen }) => {
    const committed = (commits.get(path) ?? [])
      .filter(({ at }) => at > changedAt - SECOND)
      .map((commit) => commit.version);
    const inGit = [versionAt(head, path), staged.get(path) ?? versionAt(head, path)];
    if ([...inGit, ...committed].includes(version)) return false;
    const base = versionAt(headThen, path);
    if (version === base) return false;
    if (version === ABSENT) return true;

    const read = (of: Version): Buffer | undefined => contentOf(checkout, path, of);
    const content = read(version);
    if (!content) return false;
    const starts = [...new Set([base, previous ?? base])].flatMap((start) => read(start) ?? []);
    const disk = readFileState(checkout, path);
    const onlyMode = starts[0]?.equals(content) && modeOf(base) !== modeOf(version);
    const later = new Set([disk.version, ...inGit, ...committed.slice(0, COMMITS_TO_READ)]);
    return ![...later].some((other) => {
      if (other === ABSENT || (onlyMode && modeOf(other) !== modeOf(version))) return false;
      const bytes = (other === disk.version && disk.content) || read(other);
      return bytes && starts.every((start) => survives(start, content, bytes));
    });
  });
}
