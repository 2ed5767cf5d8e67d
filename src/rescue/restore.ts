import { lstatSync, mkdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Exit, Failure } from '../failure.ts';
import type { Checkout } from '../git/checkout.ts';
import { mergeContents, showDifference } from '../git/compare-contents.ts';
import { headCommit } from '../git/head.ts';
import { versionIn } from '../git/objects.ts';
import { pathWithin } from '../git/paths.ts';
import { isIgnored } from '../git/settings.ts';
import { ABSENT, Mode, isFile, modeOf } from '../git/version.ts';
import { readFileState } from '../git/work-tree.ts';
import { logFound } from '../snapshots/log.ts';
import { contentOf, keep, permissionsOf } from '../snapshots/store.ts';
import { ifPresent, uniqueWord, writeWhole } from '../state/files.ts';
import type { Work } from './works.ts';

const ELSEWHERE = 'Write the snapshot to a new file with --to FILE.';

/** Writes each work to its own path, or to `to`. Nothing is written unless all that is in the way could be kept. */
export function restore(
  checkout: Checkout,
  works: readonly Work[],
  { to, merge }: { to?: string; merge?: boolean },
): void {
  const writes = works.map((work) => {
    const file = to ?? join(checkout.root, work.path);
    if (!to && pathWithin(checkout, file) !== work.path) {
      throw new Failure(Exit.usage, `the way to ${work.path} now leads out of its folder`, ELSEWHERE);
    }
    const content = rescuedContent(checkout, work, merge);
    if (to && work.version === ABSENT)
      throw new Failure(Exit.usage, `the lost change to ${work.path} is its deletion`);
    const permissions = keepWhatIsAt(checkout, file) ?? permissionsOf(checkout, work.version);
    return { file, content, mode: modeOf(work.version), permissions };
  });
  for (const { file, content, mode, permissions = 0o666 } of writes) {
    if (mode === modeOf(ABSENT)) rmSync(file, { force: true });
    else if (mode === Mode.symlink) {
      const draft = join(dirname(file), `.draft-${uniqueWord()}`);
      mkdirSync(dirname(file), { recursive: true });
      symlinkSync(content, draft);
      renameSync(draft, file);
    } else {
      const executable = mode === Mode.executable ? (permissions & 0o444) >> 2 : 0;
      writeWhole(file, content, { mode: (permissions & 0o666) | executable });
    }
  }
}

/** The lost content or, with `merge`, the file as it is now with the lost changes made again. */
function rescuedContent(checkout: Checkout, { path, version, head }: Work, merge = false): Buffer {
  const content = contentOf(checkout, path, version);
  if (!content) throw new Failure(Exit.unavailable, `the snapshot of ${path} has been pruned`);
  const now = merge ? readFileState(checkout, path) : undefined;
  if (!now || now.version === ABSENT) return content;
  const base = contentOf(checkout, path, versionIn(checkout, head, path));
  if (base && now.content?.equals(base)) return content;
  const merged =
    isFile(version) &&
    isFile(now.version) &&
    base &&
    now.content &&
    mergeContents(checkout, base, now.content, content);
  if (merged) return merged;
  throw new Failure(Exit.nothingToDo, `the lost changes to ${path} clash with those made since`, ELSEWHERE);
}

/** Snapshots a file that is about to be replaced, and gives its permissions. */
function keepWhatIsAt(checkout: Checkout, file: string): number | undefined {
  const stat = ifPresent(() => lstatSync(file));
  if (!stat) {
    const folder = ifPresent(() => lstatSync(dirname(file)));
    if (folder?.isFile()) throw new Failure(Exit.usage, `${dirname(file)} is now a file`, ELSEWHERE);
    return undefined;
  }
  if (stat.isDirectory()) throw new Failure(Exit.usage, `${file} is a folder`, ELSEWHERE);
  if (stat.isFile() && stat.size === 0) return stat.mode;
  const path = pathWithin(checkout, file);
  const covered = path !== undefined && !/^\.git(\/|$)/.test(path) && !isIgnored(checkout, path);
  const state = covered ? readFileState(checkout, path, stat) : undefined;
  if (!path || !state?.content) {
    const why = 'it is ignored, outside the repository, too large or no plain file';
    throw new Failure(
      Exit.usage,
      `${file} would be overwritten, and cannot be kept first: ${why}`,
      ELSEWHERE,
    );
  }
  keep(checkout, state);
  logFound(checkout, headCommit(checkout), new Map([[path, state]]));
  return stat.isFile() ? stat.mode : undefined;
}

/** What restoring a work would change in its file. */
export function differenceTo(checkout: Checkout, work: Work, merge?: boolean): string {
  const rescued = work.version === ABSENT ? undefined : rescuedContent(checkout, work, merge);
  return showDifference(checkout, work.path, readFileState(checkout, work.path).content, rescued);
}

/** Whether its path has had commits since, which restoring it undoes. */
export function isOutdated(checkout: Checkout, { path, head }: Work): boolean {
  const now = headCommit(checkout);
  return head !== now && versionIn(checkout, head, path) !== versionIn(checkout, now, path);
}
